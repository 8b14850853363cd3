import type { DataSource, EntityManager } from 'typeorm';
import { recordAudit } from '../audit/record';
import { stopRestoredOperations } from '../bulk/upkeep';
import { markCancelled } from '../evaluations/progress';
import { Approval } from '../journal/approval-entity';
import { withRestoreWarning } from '../journal/restored';
import { leaveNamespaces } from '../platform/namespaces';
import { findRows, updateRows } from '../platform/rows';
import { runSql } from '../platform/sql';
import { pause } from '../triggers/state';
import { readTriggers } from '../triggers/trigger';

const PAUSED = 'Forge was restored from a backup. Resume it once you know what has run since.';

/**
 * A backup does not know what happened after it was taken, so nothing in it may go on as if it did.
 * Call it before any worker starts. The sweep tells Temporal.
 */
export function markRestored(db: DataSource): Promise<{ runs: number; schedules: number }> {
  return db.transaction(async (manager) => {
    const rows = (sql: string): Promise<{ id: string; name: string }[]> => runSql(manager, sql, []);
    const runs = await rows('UPDATE runs SET restored = true WHERE ended_at IS NULL RETURNING id');
    await leaveNamespaces(manager);
    await doubtApprovals(manager);
    await stopRestoredOperations(manager);
    // As after a crash in mid-send: a step's message is not sent again, and an alert is.
    await runSql(manager, `UPDATE notice_sends SET status = 'sending' WHERE status = 'pending'`);
    for (const { id } of await rows('SELECT id FROM evaluation_runs WHERE ended_at IS NULL'))
      await markCancelled(manager, id);
    const schedules = await readTriggers(
      manager,
      `d.kind IN ('schedule', 'mailbox') AND t.paused_at IS NULL`,
      [],
    );
    for (const schedule of schedules) await pause(manager, schedule, PAUSED);
    // Mail that came since the backup is new to it, and may have had its run.
    await runSql(manager, 'UPDATE mailboxes SET restored_at = now()');

    for (const { id, name } of await rows('SELECT id, name FROM workspaces')) {
      const subject = { type: 'workspace', id, name } as const;
      await recordAudit(manager, { workspaceId: id }, { action: 'workspace.restored', subject });
    }
    return { runs: runs.length, schedules: schedules.length };
  });
}

async function doubtApprovals(manager: EntityManager): Promise<void> {
  // Its one send may have been made since. A change of Forge's went back with the rest of the database.
  await runSql(
    manager,
    `UPDATE approvals SET spent_at = now()
     WHERE status = 'approved' AND spent_at IS NULL AND kind <> 'change' AND run_id IN (SELECT id FROM runs WHERE ended_at IS NULL)`,
  );
  for (const { id, kind, card } of await findRows(manager, Approval, { status: 'pending' }))
    await updateRows(manager, Approval, { id }, { card: withRestoreWarning(kind, card) });
}
