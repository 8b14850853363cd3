import {
  ForgeError,
  hasEnded,
  LIMITS,
  listsNested,
  type TimeRange,
  timeRangeOf,
  readLabels,
  type RunFilter,
  spellLabels,
  termsOfSearch,
  usesIndex,
} from '@forge/domain';
import { In, type SelectQueryBuilder } from 'typeorm';
import { findRunnableId } from '../definitions/find';
import { visibleDefinition } from '../definitions/visibility';
import type { Run } from '../journal/entities';
import { isRealRun } from '../journal/real-runs';
import { containing, isId, withoutNul } from '../platform/input';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { queryHeads } from './find';
import { indexNewRuns } from './indexing';
import { FAILURE_STATE } from './recovery';

export type { RunFilter };

/** A filter as SQL, in pieces that a list puts together in the order that is quickest. */
export interface FilterParts {
  /** With the conditions on a run's own row, and the parameters of all the pieces. */
  query: SelectQueryBuilder<Run>;
  /** Statements that each select `run_id` and `created_at` from an index that is in that order. A run is in them all. */
  lookups: string[];
  search?: {
    /** Like a lookup, in no order. */
    matches: string;
    /** The same as a test of `r`. */
    isMatch: string;
  };
}

function during({ since, until }: TimeRange, column: string = 'created_at'): string {
  return (
    [since && `${column} >= :since`, until && `${column} < :until`].filter(Boolean).join(' AND ') || 'true'
  );
}

/** Only its id stands for a deleted one, whose name may be another's by now. */
async function definitionIdOf(ctx: Context, of: string): Promise<string> {
  const sql = `SELECT FROM definitions d WHERE id = $1 AND ${visibleDefinition('d', ctx.actor)}`;
  const isItsId = isId(of) && (await runSql(ctx.db.manager, sql, [of])).length > 0;
  return isItsId ? of : findRunnableId(ctx, of);
}

function whereRelated(query: SelectQueryBuilder<Run>, { actor }: Context, filter: RunFilter): void {
  const { conversationId, parentId, issueId, threadId } = filter;
  if (threadId) {
    const own = 'SELECT id FROM conversations WHERE :threadId IN (id, thread_id) AND user_id = :reader';
    query.andWhere(isId(threadId) ? `r.conversation_id IN (${own})` : 'false', {
      threadId,
      reader: actor.userId,
    });
  }
  if (conversationId) query.andWhere(isId(conversationId) ? { conversationId } : 'false');
  if (issueId) query.andWhere(isId(issueId) ? { issueId } : 'false');
  const parents = 'SELECT CAST(:parentId AS uuid) UNION ALL SELECT id FROM runs WHERE owner_id = :parentId';
  if (parentId) query.andWhere(isId(parentId) ? `r.parent_id IN (${parents})` : 'false', { parentId });
}

function whereState(query: SelectQueryBuilder<Run>, { status, failure, trigger, version }: RunFilter): void {
  if (status?.length) query.andWhere({ status: In(status) });
  // It follows from the statuses, but only this lets Postgres use the index of open runs.
  if (status?.length && !status.some(hasEnded)) query.andWhere('r.ended_at IS NULL');
  if (failure?.length)
    query.andWhere(`r.status = 'failed' AND coalesce(${FAILURE_STATE} = ANY(:failure), false)`, { failure });
  if (trigger?.length) query.andWhere({ trigger: In(trigger) });
  if (typeof version === 'number') query.andWhere({ version });
}

/** Conditions on `run_index`. */
function errorTests(query: SelectQueryBuilder<Run>, { error, step, cause }: RunFilter): string[] {
  return Object.entries({ error_code: error?.toLowerCase(), step_id: step, cause }).flatMap(
    ([column, text]) => {
      if (!text?.trim()) return [];
      query.setParameter(column, withoutNul(text.trim()));
      return `${column} = :${column}`;
    },
  );
}

async function searchFor(
  { db, actor }: Context,
  query: SelectQueryBuilder<Run>,
  search: string,
  within: string,
): Promise<FilterParts['search']> {
  if (search.length > LIMITS.searchChars)
    throw new ForgeError('BAD_INPUT', `Search for at most ${LIMITS.searchChars} characters.`, {
      field: 'search',
    });
  const named = await runSql<{ id: string }>(
    db.manager,
    `SELECT id FROM definitions d WHERE ${visibleDefinition('d', actor)} AND kind IN ('agent', 'workflow')
       AND concat_ws(' ', name, title) ILIKE $1`,
    [containing(search)],
  );
  const terms = termsOfSearch(search);
  query.setParameters({ terms, search, named: named.map(({ id }) => id) });
  // The subquery hides the words from the planner, which would read the whole table for common ones.
  const hasTerms = terms.length > 0 ? 'terms @> (SELECT CAST(:terms AS text[]))' : 'false';
  const isNamed = [named.length > 0 && 'r.definition_id = ANY(:named)', isId(search) && 'r.id = :search']
    .filter(Boolean)
    .join(' OR ');
  const byTerms = `SELECT run_id, created_at FROM run_index WHERE ${hasTerms} AND ${within}`;
  return {
    matches: isNamed
      ? `${byTerms} UNION SELECT id, created_at FROM runs r WHERE (${isNamed}) AND ${within}`
      : byTerms,
    isMatch: `(${isNamed || 'false'} OR (SELECT ${hasTerms} FROM run_index WHERE run_id = r.id))`,
  };
}

export async function partsOfFilter(ctx: Context, filter: RunFilter): Promise<FilterParts> {
  const { of, parentId, nested } = filter;
  const period = timeRangeOf(filter);
  const labels = spellLabels(readLabels(filter.labels));
  const search = filter.search?.trim();

  const query = queryHeads(ctx)
    .andWhere(nested || parentId ? 'r.owner_id IS NULL' : 'r.part IS NULL')
    .andWhere(`r.trigger <> 'trial' AND ${during(period, 'r.created_at')}`)
    .setParameters({ ...period, workspace: ctx.actor.workspaceId });
  // A replayed run is found by way of its replay, and those under it by way of that run.
  if (!parentId) query.andWhere(`r.trigger <> 'replay' AND (r.part IS NULL OR r.rehearsal IS NULL)`);
  if (of) query.andWhere({ definitionId: await definitionIdOf(ctx, of) });
  // Its own replies would crowd out what it was asked about.
  else if (ctx.actor.copilot) query.andWhere('r.root_definition_id <> r.workspace_id');
  if (!listsNested(filter)) query.andWhere('r.parent_id IS NULL');
  whereRelated(query, ctx, filter);
  whereState(query, filter);

  const within = `workspace_id = :workspace AND ${during(period)}`;
  const lookups = labels.map((label, index) => {
    query.setParameter(`label${index}`, label);
    return `SELECT run_id, created_at FROM run_labels WHERE label = :label${index} AND ${within}`;
  });
  const errors = errorTests(query, filter);
  // A cause is that of a group of failures, so its list has no more than the group counts.
  if (filter.cause) query.andWhere(isRealRun('r'));
  if (errors.length > 0)
    lookups.push(
      `SELECT run_id, created_at FROM run_index WHERE error_code IS NOT NULL AND ${errors.join(' AND ')} AND ${within}`,
    );
  if (usesIndex(filter)) await indexNewRuns(ctx);
  return { query, lookups, search: search ? await searchFor(ctx, query, search, within) : undefined };
}

export function whereFoundBy(query: SelectQueryBuilder<Run>, statements: string[]): SelectQueryBuilder<Run> {
  for (const sql of statements) query.andWhere(`r.id IN (SELECT run_id FROM (${sql}) found)`);
  return query;
}

/** The runs that match and that the actor can see, as `r`, in no order and without their content. */
export async function queryFiltered(ctx: Context, filter: RunFilter): Promise<SelectQueryBuilder<Run>> {
  const { query, lookups, search } = await partsOfFilter(ctx, filter);
  return whereFoundBy(query, search ? [...lookups, search.matches] : lookups);
}
