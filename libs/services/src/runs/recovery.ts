import type { FailureState } from '@forge/domain';
import { isRealRun } from '../journal/real-runs';
import type { Actor, Context } from '../platform/platform';
import { fromPlaces, type Place, queryPlaces } from './columns';
import { visibleRun } from './find';

/**
 * The `FailureState` of the run `r`, or null. A run under another is tried again with its root, and is recovered too
 * if that went on to succeed. A retry that was cancelled leaves the failure as it was.
 */
export const FAILURE_STATE = `CASE WHEN r.status <> 'failed' OR r.part IS NOT NULL OR NOT ${isRealRun('r')} THEN NULL ELSE (
  SELECT CASE WHEN bool_or('succeeded' IN (root.status, later.status)) THEN 'recovered'
    WHEN count(later.id) > count(later.ended_at) THEN 'retrying'
    WHEN count(later.id) > 0 THEN 'retried' ELSE 'open' END
  FROM runs root LEFT JOIN runs later ON later.first_try_id = root.first_try_id AND later.retry_of IS NOT NULL
    AND later.created_at > root.created_at AND later.status <> 'cancelled'
  WHERE root.id = r.root_id) END`;

/** The id of the latest run that retries `r`, of those that the actor can see. */
export function retriedBy(actor: Actor): string {
  return `(SELECT id FROM runs again WHERE again.first_try_id = r.first_try_id AND again.retry_of = r.id
    AND ${visibleRun('again', actor)} ORDER BY again.created_at DESC LIMIT 1)`;
}

export interface Recovery {
  retriedBy: string | null;
  failureState: FailureState | null;
}

export async function findRecoveries(
  ctx: Context,
  runs: readonly Place[],
): Promise<(Recovery | undefined)[]> {
  const sql = `SELECT p.n, ${FAILURE_STATE} AS "failureState", ${retriedBy(ctx.actor)} AS "retriedBy" FROM ${fromPlaces(ctx)}`;
  return (await queryPlaces<Recovery>(ctx, runs, sql)).map(([recovery]) => recovery);
}
