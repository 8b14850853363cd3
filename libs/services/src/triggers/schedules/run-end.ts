import type { RunEndHandler } from '../../journal/handlers';

/** A schedule's next firing may be waiting for this run to end. */
export const wakeQueuedFiring: RunEndHandler = async (tx, { triggerId }) => {
  if (!triggerId) return;
  const sql = `SELECT FROM schedule_firings WHERE trigger_id = $1 AND status = 'queued' LIMIT 1`;
  if ((await tx.query(sql, [triggerId])).length > 0) await tx.post({ kind: 'fire', runId: triggerId });
};
