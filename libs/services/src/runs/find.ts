import { hasRole } from '@forge/domain';
import { escapeIdentifier, escapeLiteral } from 'pg';
import { In, type SelectQueryBuilder } from 'typeorm';
import { seesDrafts, visibleDefinition } from '../definitions/visibility';
import { Run } from '../journal/entities';
import { isListedRun } from '../journal/real-runs';
import { notFound, requireId } from '../platform/input';
import type { Actor, Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { Table } from '../platform/table';

/** Left out of lists, as they can be megabytes each. */
const CONTENT = ['pins', 'position', 'vars', 'input', 'files', 'output', 'context', 'prelude'] as const;
export type RunHead = Omit<Run, (typeof CONTENT)[number]>;

type Viewer = Pick<
  Actor,
  'workspaceId' | 'userId' | 'role' | 'groups' | 'inPublic' | 'agent' | 'only' | 'inheritedFrom' | 'within'
>;

/**
 * A run follows its definition and its root's, and a conversation's runs belong to the person who had it.
 * Forge's are hidden even from admins, and from that person's agents.
 */
function whoMaySee(run: string, actor: Viewer): string {
  const ownForge = actor.agent ? 'false' : `${run}.private_to = ${escapeLiteral(actor.userId)}`;
  const published = seesDrafts(actor) ? '' : ` AND NOT ${run}.of_draft`;
  const forAdmins = `(${run}.root_definition_id <> ${escapeLiteral(actor.workspaceId)} OR ${ownForge})${published}`;
  if (hasRole(actor.role, 'admin') && !actor.only) return forAdmins;
  const visible = `(SELECT seen.id FROM definitions seen WHERE ${visibleDefinition('seen', actor)})`;
  const inherited = actor.inheritedFrom
    ? ` AND EXISTS (SELECT FROM runs first WHERE first.id = ${run}.root_id AND ${escapeLiteral(actor.inheritedFrom)} = ANY(first.behind_ids))`
    : '';
  const own = actor.inPublic ? 'false' : `${run}.private_to = ${escapeLiteral(actor.userId)}${inherited}`;
  return `${forAdmins} AND ${run}.definition_id IN ${visible} AND ${run}.root_definition_id IN ${visible}
    AND (${run}.private_to IS NULL OR ${own})`;
}

/**
 * Whether the actor can see a run, as SQL over an alias of `runs`. Only what an index can serve is left outside
 * `coalesce`. Postgres would take the rest for joins, guess that few runs pass them, and read every run of every
 * definition in place of the index that a query was written for.
 */
export function visibleRun(alias: string, actor: Viewer): string {
  const run = escapeIdentifier(alias);
  const named = actor.only
    ? ` AND ${run}.definition_id = ANY(${escapeLiteral(`{${actor.only.join()}}`)}::uuid[])`
    : '';
  return `(${run}.workspace_id = ${escapeLiteral(actor.workspaceId)}${named} AND coalesce(${whoMaySee(run, actor)}, false))`;
}

/** The runs that exist for the actor, as `r`. */
export function queryRuns({ db, actor }: Context): SelectQueryBuilder<Run> {
  return db.createQueryBuilder(Run, 'r').where(visibleRun('r', actor));
}

export function queryHeads(ctx: Context): SelectQueryBuilder<Run> {
  const properties = ctx.db.getMetadata(Run).columns.map((column) => column.propertyName);
  const light = properties.filter((name) => !(CONTENT as readonly string[]).includes(name));
  return queryRuns(ctx).select(light.map((name) => `r.${name}`));
}

async function one({ db, actor }: Context, id: string, leftOut: readonly string[]): Promise<Run> {
  const runs = new Table(db.manager, Run);
  const sql = `SELECT ${runs.selection(leftOut)} FROM runs r WHERE r.id = $1 AND ${visibleRun('r', actor)}`;
  const [run] = await runSql<Run>(db.manager, sql, [requireId(id, 'run')]);
  if (!run) throw notFound('run');
  return runs.hydrate(run);
}

export function getRun(ctx: Context, id: string): Promise<RunHead> {
  return one(ctx, id, CONTENT);
}

export function getWholeRun(ctx: Context, id: string): Promise<Run> {
  return one(ctx, id, []);
}

export function findRuns(ctx: Context, ids: readonly string[]): Promise<RunHead[]> {
  return queryHeads(ctx)
    .andWhere({ id: In(ids) })
    .getMany();
}

/** The newest run that the actor can see of each of these definitions. */
export function findLastRuns(ctx: Context, definitionIds: readonly string[]): Promise<RunHead[]> {
  const newest = `SELECT last.id FROM unnest(CAST(:definitionIds AS uuid[])) wanted, LATERAL (
    SELECT own.id FROM runs own WHERE own.definition_id = wanted AND ${isListedRun('own')} AND NOT own.of_draft AND own.part IS NULL AND ${visibleRun('own', ctx.actor)}
    ORDER BY own.created_at DESC LIMIT 1) last`;
  return queryHeads(ctx).andWhere(`r.id IN (${newest})`, { definitionIds }).getMany();
}
