import { LIMITS } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Platform } from '../platform/platform';
import { runSql } from '../platform/sql';

/** Deletes the previews that nobody confirmed, and the operations whose runs have all been deleted. */
export async function sweepBulkOperations({ db, settings }: Platform): Promise<void> {
  await runSql(
    db.manager,
    `DELETE FROM bulk_operations o WHERE (started_at IS NULL AND created_at < now() - $1 * interval '1 millisecond')
       OR (ended_at < now() - $2 * interval '1 day' AND NOT EXISTS (SELECT FROM bulk_runs WHERE operation_id = o.id))`,
    [LIMITS.bulkPreviewMs, settings.retentionDays ?? null],
  );
}

/** After a restore. The runs that they had left may have been retried since the backup, so their retries ask first. */
export async function stopRestoredOperations(manager: EntityManager): Promise<void> {
  await runSql(
    manager,
    `UPDATE runs SET restored = true WHERE id IN (
       SELECT run_id FROM bulk_runs JOIN bulk_operations o ON o.id = operation_id
       WHERE o.action = 'retry' AND o.ended_at IS NULL AND state IN ('unchecked', 'ready', 'risky'))`,
  );
  await runSql(
    manager,
    `UPDATE bulk_operations SET status = 'stopped', why_stopped = $1, ended_at = now() WHERE ended_at IS NULL`,
    ['Forge was restored from a backup, which does not know what was done after it.'],
  );
}
