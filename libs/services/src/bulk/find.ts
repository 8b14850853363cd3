import { type BulkState, hasRole } from '@forge/domain';
import type { SelectQueryBuilder } from 'typeorm';
import { notFound, requireId } from '../platform/input';
import { type Page, type PageRequest, pageSizeOf, paginate } from '../platform/paging';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { visibleRun } from '../runs/find';
import { readNumberCursor } from '../runs/trace';
import { BulkOperation, BulkRun } from './entities';

export type BulkCounts = Record<BulkState | 'total' | 'retriesSucceeded' | 'retriesFailed', number>;

/** People see their own, and admins all that have been started. A key that is not simply its owner sees only what it made. */
function queryOperations({ db, actor }: Context): SelectQueryBuilder<BulkOperation> {
  const { workspaceId, userId, apiKeyId } = actor;
  const query = db.createQueryBuilder(BulkOperation, 'o').where({ workspaceId });
  if (actor.agent ?? actor.inheritedFrom) return query.andWhere('o.api_key_id = :apiKeyId', { apiKeyId });
  const ofOthers = hasRole(actor.role, 'admin') ? 'o.started_at IS NOT NULL' : 'false';
  return query.andWhere(`(o.actor_id = :userId OR ${ofOthers})`, { userId });
}

export async function getBulkOperation(ctx: Context, id: string): Promise<BulkOperation> {
  const operation = await queryOperations(ctx)
    .andWhere({ id: requireId(id, 'bulk operation') })
    .getOne();
  if (!operation) throw notFound('bulk operation');
  return operation;
}

/** Previews are left out. */
export function listBulkOperations(ctx: Context, request: PageRequest): Promise<Page<BulkOperation>> {
  return paginate(queryOperations(ctx).andWhere('o.started_at IS NOT NULL'), request, 'started_at');
}

/** For operations that the actor has been given. Only the runs that they can see count. */
export async function countBulkRuns({ db, actor }: Context, ids: readonly string[]): Promise<BulkCounts[]> {
  const rows = await runSql<{
    id: string;
    state: BulkState;
    count: number;
    succeeded: number;
    failed: number;
  }>(
    db.manager,
    `SELECT b.operation_id AS id, b.state, count(*)::int AS count,
       count(*) FILTER (WHERE retry.status = 'succeeded')::int AS succeeded,
       count(*) FILTER (WHERE retry.status <> 'succeeded' AND retry.ended_at IS NOT NULL)::int AS failed
     FROM bulk_runs b JOIN runs r ON r.id = b.run_id LEFT JOIN runs retry ON retry.id = b.retry_id
     WHERE b.operation_id = ANY($1) AND ${visibleRun('r', actor)} GROUP BY 1, 2`,
    [ids],
  );
  return ids.map((id) => {
    const states = { unchecked: 0, ready: 0, risky: 0, done: 0, heldBack: 0, skipped: 0 };
    const counts = { ...states, total: 0, retriesSucceeded: 0, retriesFailed: 0 };
    for (const { state, count, succeeded, failed } of rows.filter((row) => row.id === id)) {
      counts[state] = count;
      counts.total += count;
      counts.retriesSucceeded += succeeded;
      counts.retriesFailed += failed;
    }
    return counts;
  });
}

/** Of an operation that the actor has been given, oldest run first. */
export async function listBulkRuns(
  { db, actor }: Context,
  operationId: string,
  request: PageRequest & { state?: BulkState[] | null },
): Promise<Page<BulkRun>> {
  const size = pageSizeOf(request);
  const query = db
    .createQueryBuilder(BulkRun, 'b')
    .where({ operationId })
    .andWhere('b.number > :after', { after: readNumberCursor(request.after) })
    .andWhere(`EXISTS (SELECT FROM runs r WHERE r.id = b.run_id AND ${visibleRun('r', actor)})`);
  if (request.state?.length) query.andWhere('b.state = ANY(:states)', { states: request.state });
  const found = await query
    .orderBy('b.number')
    .limit(size + 1)
    .getMany();
  const nodes = found.slice(0, size);
  return { nodes, endCursor: nodes.at(-1)?.number.toString() ?? null, hasNextPage: found.length > size };
}
