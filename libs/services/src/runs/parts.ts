import { type Page, type PageRequest, paginateByTime } from '../platform/paging';
import type { Context } from '../platform/platform';
import { fromPlaces, type Place, queryPlaces, VISIT_AT_PLACE } from './columns';
import { queryHeads, type RunHead } from './find';
import { isUndone, originOfVisit } from './performed';

/** A run's blocks and branches at any depth, oldest first, so that each comes after the one that holds it. */
export function listParts(ctx: Context, ownerId: string, request: PageRequest): Promise<Page<RunHead>> {
  return paginateByTime(queryHeads(ctx).andWhere({ ownerId }), request, 'r.created_at', 'ASC');
}

/** The ids of each run's clean-ups. It has a second only if its undo was asked for after it was cancelled. */
export async function findCleanupIds(ctx: Context, runs: readonly Place[]): Promise<string[][]> {
  const sql = `SELECT p.n, cleanup.id FROM ${fromPlaces(ctx)}
    JOIN runs cleanup ON cleanup.parent_id = r.id AND cleanup.trigger = 'cleanup' ORDER BY cleanup.created_at`;
  return (await queryPlaces<{ id: string }>(ctx, runs, sql)).map((rows) => rows.map(({ id }) => id));
}

/** Whether each visit or item has been undone. */
export async function areUndone(ctx: Context, visits: readonly Place[]): Promise<boolean[]> {
  const sql = `
    SELECT p.n FROM ${fromPlaces(ctx)} JOIN run_visits v ON ${VISIT_AT_PLACE},
    LATERAL (SELECT v.number, ${originOfVisit('v')}) origin (visit, run_id, item) WHERE ${isUndone('origin')}`;
  return (await queryPlaces(ctx, visits, sql)).map((rows) => rows.length > 0);
}
