import { ForgeError, hasEnded, type Json, type JsonObject, type PinnedSet, policyOf } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import type { Run } from '../journal/entities';
import { planOf } from '../journal/plan';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { requireControl } from '../runs/cancel';
import { findOpenCleanup } from '../runs/cleanup';
import { getWholeRun } from '../runs/find';
import { findRetryPoint, type RetryPoint } from '../runs/retry-point';

export interface RetryRequest {
  id: string;
  /** A step's id, for its last visit. Default: where the run ended. */
  from?: string | null;
  /** A visit's number, for an earlier turn of a loop. */
  fromVisit?: number | null;
  /** Use today's versions, not those that the run had. */
  currentVersion?: boolean | null;
  /** Over the run's own. */
  vars?: JsonObject | null;
  /** In place of the run's own. */
  input?: Json;
  /** When a bulk retry listed the run. It is then refused if it has been retried in any way. */
  listedAt?: Date;
}

/** The run to be retried, and where that would start if no value changed. */
export interface Source {
  run: Run;
  pinned: PinnedSet;
  point: RetryPoint;
}

export async function findSource(ctx: Context, request: RetryRequest): Promise<Source> {
  const { id, from, fromVisit } = request;
  requireRole(ctx.actor, 'member');
  const run = await getWholeRun(ctx, id);
  await requireControl(ctx, run);
  if (!hasEnded(run.status))
    throw new ForgeError('CONFLICT', 'This run has not ended. Cancel it first, or let it finish.');
  if (run.parentId) {
    throw new ForgeError('BAD_INPUT', `Another run started this one. Retry that instead: ${run.rootId}`);
  }
  const { whyNoRetry } = policyOf(run);
  if (whyNoRetry) throw new ForgeError('BAD_INPUT', whyNoRetry);
  if ((run.conversationId ?? run.prelude) && run.privateTo !== ctx.actor.userId) {
    throw new ForgeError('FORBIDDEN', 'Only the person who had this conversation can retry a message in it.');
  }
  await requireNotOvertaken(ctx.db.manager, run, request);
  await requireCleanedUp(ctx.db.manager, run);
  const { pinned, definition } = await planOf(ctx.db.manager, run);
  const point = await findRetryPoint(ctx.db.manager, run, definition, { step: from, visit: fromVisit });
  return { run, pinned, point };
}

/** Until then, nobody can say which of its steps still stand. */
export async function requireCleanedUp(manager: EntityManager, run: Run): Promise<void> {
  const runId = await findOpenCleanup(manager, run.firstTryId);
  if (runId)
    throw new ForgeError(
      'CONFLICT',
      `This run is still cleaning up. Let that finish, or cancel it: ${runId}`,
      { runId },
    );
}

/** SQL: the tries of the run `r` that came after it, as `later`. */
export const LATER_TRIES = `runs later
  WHERE later.first_try_id = r.first_try_id AND later.retry_of IS NOT NULL AND later.created_at > r.created_at`;

/**
 * Whoever retries one run may not know that a bulk retry has dealt with it, so that is refused too. A retry that
 * was cancelled does not count, unless that happened after the run was listed.
 */
export async function requireNotOvertaken(
  manager: EntityManager,
  run: Run,
  { listedAt }: RetryRequest,
): Promise<void> {
  const tries = await runSql<{ id: string; inBulk: boolean }>(
    manager,
    `SELECT later.id, EXISTS (SELECT FROM bulk_runs WHERE run_id = later.retry_of AND retry_id = later.id) AS "inBulk"
     FROM runs r, ${LATER_TRIES} AND r.id = $1 AND (later.status <> 'cancelled' OR later.ended_at > $2)
     ORDER BY later.created_at DESC`,
    [run.id, listedAt],
  );
  const runId = tries[0]?.id;
  if (runId && listedAt) throw new ForgeError('CONFLICT', `It has been retried already: ${runId}`, { runId });
  if (!tries.some(({ inBulk }) => inBulk)) return;
  const message = `A bulk retry has retried this run. To go again, retry its latest try: ${runId}`;
  throw new ForgeError('CONFLICT', message, { runId });
}

export async function requireNoOpenRetry(manager: EntityManager, run: Run): Promise<void> {
  const [open] = await runSql<{ id: string }>(
    manager,
    'SELECT id FROM runs WHERE first_try_id = $1 AND retry_of IS NOT NULL AND ended_at IS NULL',
    [run.firstTryId],
  );
  if (open)
    throw new ForgeError('CONFLICT', `A retry of this run is under way: ${open.id}`, { runId: open.id });
}
