import type { Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import { IS_AT_REST } from '../runs/cleanup';

const BATCH = 200;
const BATCHES_A_SWEEP = 10;
const TOO_OLD = `now() - $1 * interval '1 day'`;

/** Deletes runs that ended longer ago than they are kept, with all that is under them. The audit log stays. */
export async function sweepOldRuns({ db, settings, log }: Platform): Promise<void> {
  const days = settings.retentionDays;
  if (days === undefined) return;
  for (let count = 0; count < BATCHES_A_SWEEP; count++) {
    const deleted = await db.transaction(async (manager) => {
      const roots = await runSql<{ id: string; conversationId: string | null }>(
        manager,
        // A retry lists the side effects of every earlier try, so they are kept as long as the last.
        `DELETE FROM runs WHERE id IN (
           SELECT id FROM runs r WHERE parent_id IS NULL AND ended_at < ${TOO_OLD}
             AND NOT EXISTS (SELECT FROM runs WHERE first_try_id = r.first_try_id AND retry_of IS NOT NULL
               AND coalesce(ended_at, now()) >= ${TOO_OLD})
             AND ${IS_AT_REST}
           ORDER BY ended_at LIMIT ${BATCH} FOR UPDATE SKIP LOCKED)
         RETURNING id, conversation_id AS "conversationId"`,
        [days],
      );
      await runSql(manager, 'DELETE FROM runs WHERE parent_id IS NOT NULL AND root_id = ANY($1)', [
        roots.map(({ id }) => id),
      ]);
      await runSql(
        manager,
        `DELETE FROM conversations c WHERE id = ANY($1) AND NOT EXISTS (SELECT FROM runs WHERE conversation_id = c.id)
           AND NOT EXISTS (SELECT FROM conversations aside JOIN runs r ON r.conversation_id = aside.id WHERE aside.thread_id = c.id)`,
        [roots.flatMap(({ conversationId }) => conversationId ?? [])],
      );
      await runSql(
        manager,
        `DELETE FROM shared_caps WHERE id IN (SELECT id FROM replays WHERE ended_at < ${TOO_OLD} LIMIT ${BATCH})`,
        [days],
      );
      // Notifications quote runs.
      const sql = `DELETE FROM notices WHERE id IN (SELECT id FROM notices WHERE created_at < ${TOO_OLD} LIMIT ${BATCH})`;
      await runSql(manager, sql, [days]);
      return roots.length;
    });
    if (deleted > 0) log.info({ runs: deleted }, 'Deleted old runs');
    if (deleted < BATCH) return;
  }
}
