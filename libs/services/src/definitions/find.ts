import {
  COPILOT,
  type DefinitionKind,
  didYouMean,
  ForgeError,
  type Namespace,
  namespaceOf,
  nounOf,
  offersTools,
} from '@forge/domain';
import type { EntityManager, SelectQueryBuilder } from 'typeorm';
import type { AuditEvent } from '../audit/record';
import { withoutNul } from '../platform/input';
import type { Actor, Context } from '../platform/platform';
import { preparedOn } from '../platform/prepared';
import { Table } from '../platform/table';
import { StoredDefinition } from './entities';
import { canSeeDefinition, seesDrafts, visibleDefinition } from './visibility';

export interface DraftsOption {
  /** Takes in what is only a draft, for an actor who sees drafts. */
  drafts?: boolean | null;
}

/** An evaluation names its target, so it is hidden along with one that is only a draft. */
const TARGETS_DRAFT = 'EXISTS (SELECT FROM definitions t WHERE t.id = d.target_id AND t.latest_version = 0)';

/** The definitions that exist for the actor, as `d`. */
export function queryDefinitions(
  manager: EntityManager,
  actor: Actor,
  { drafts }: DraftsOption = {},
): SelectQueryBuilder<StoredDefinition> {
  const query = manager
    .createQueryBuilder(StoredDefinition, 'd')
    .where(visibleDefinition('d', actor))
    .andWhere(`d.deletedAt IS NULL${drafts && seesDrafts(actor) ? '' : ' AND d.latestVersion > 0'}`);
  return seesDrafts(actor) ? query : query.andWhere(`NOT ${TARGETS_DRAFT}`);
}

function requirePublished(row: StoredDefinition): StoredDefinition {
  if (row.latestVersion > 0) return row;
  throw new ForgeError('NOT_FOUND', `${labelOf(row)} is only a draft. Publish it, or ask for its draft.`);
}

export async function findDefinition(
  ctx: Context,
  namespace: Namespace,
  name: string,
  manager: EntityManager = ctx.db.manager,
  noun: string = nounOf(namespace),
): Promise<StoredDefinition> {
  return requirePublished(await findWithDrafts(ctx, namespace, name, manager, noun));
}

async function findWithDrafts(
  ctx: Context,
  namespace: Namespace,
  name: string,
  manager: EntityManager,
  noun: string,
): Promise<StoredDefinition> {
  const wanted = withoutNul(name.slice(0, 100));
  const definitions = new Table(manager, StoredDefinition);
  const [found] = await preparedOn(manager).query<StoredDefinition>(
    `SELECT ${definitions.selection()} FROM definitions d
     WHERE (workspace_id, namespace, name) = ($1, $2, $3) AND deleted_at IS NULL
       AND ($4 OR (latest_version > 0 AND NOT ${TARGETS_DRAFT}))`,
    [ctx.actor.workspaceId, namespace, wanted, seesDrafts(ctx.actor)],
  );
  if (found && canSeeDefinition(ctx.actor, found)) return definitions.hydrate(found);
  const inNamespace = queryDefinitions(manager, ctx.actor).andWhere({ namespace });
  const others = await inNamespace.select('d.name', 'name').getRawMany<{ name: string }>();
  const hint =
    didYouMean(
      wanted,
      others.map((other) => other.name),
    ) || '.';
  throw new ForgeError('NOT_FOUND', `There is no ${noun} named "${wanted}"${hint}`);
}

/** For filtering what ran: Forge's name is taken too. */
export async function findRunnableId(ctx: Context, name: string): Promise<string> {
  return name === COPILOT ? ctx.actor.workspaceId : (await getDefinition(ctx, { name, drafts: true })).id;
}

export interface DefinitionName {
  /** Default: an agent or a workflow. */
  kind?: DefinitionKind | null;
  name: string;
}

export async function getDefinition(
  ctx: Context,
  { kind, name, drafts }: DefinitionName & DraftsOption,
  manager: EntityManager = ctx.db.manager,
): Promise<StoredDefinition> {
  const namespace = kind ? namespaceOf(kind) : 'runnable';
  const noun = nounOf(kind && offersTools(kind) ? kind : namespace);
  const found = await findWithDrafts(ctx, namespace, name, manager, noun);
  if (!kind || found.kind === kind) return drafts ? found : requirePublished(found);
  throw new ForgeError('NOT_FOUND', `There is no ${kind} named "${name}". Did you mean ${labelOf(found)}?`);
}

/** As the command line writes it: `workflow/refund`. */
export function labelOf({ kind, name }: { kind: string; name: string }): string {
  return `${kind}/${name}`;
}

export function subjectOf(row: Pick<StoredDefinition, 'id' | 'kind' | 'name'>): AuditEvent['subject'] {
  return { type: 'definition', id: row.id, name: labelOf(row) };
}

export function noSuchVersion(row: StoredDefinition): ForgeError {
  const latest = row.latestVersion > 0 ? `Its latest is ${row.latestVersion}.` : 'It is only a draft.';
  return new ForgeError('NOT_FOUND', `${labelOf(row)} has no such version. ${latest}`);
}
