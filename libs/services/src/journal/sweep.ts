import { messageOf } from '@forge/domain';
import pLimit from 'p-limit';
import { deliver, type Posted } from '../platform/outbox';
import type { Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import { type OpenRun, repairWorkflow } from './workflows';

const MESSAGES_A_BATCH = 200;
const MESSAGES_AT_ONCE = 2;
const RUNS_A_SWEEP = 200;

/** Sends what Temporal never heard, and resumes runs whose workflow no longer exists. */
export async function sweepRuns(platform: Platform): Promise<void> {
  await resendMessages(platform);
  // Least recently checked first, so that every open run gets its turn however many there are.
  const due = await runSql<OpenRun & { wakesParent: boolean }>(
    platform.db.manager,
    `UPDATE runs SET checked_at = now() WHERE id IN (
       SELECT id FROM runs WHERE ended_at IS NULL AND checked_at < now() - $1 * interval '1 millisecond'
       ORDER BY checked_at LIMIT ${RUNS_A_SWEEP} FOR NO KEY UPDATE SKIP LOCKED)
     RETURNING id, CASE WHEN trigger <> 'cleanup' THEN parent_id END AS "parentId",
       wakes_parent AS "wakesParent", root_id AS "rootId", workspace_id AS "workspaceId"`,
    [2 * platform.settings.sweepIntervalMs],
  );
  // Temporal tells a parent of the loss of any child that it still holds.
  for (const run of due.filter(({ parentId, wakesParent }) => !parentId || wakesParent))
    await tryRepair(platform, run.id, () => repairWorkflow(platform, run));
}

async function resendMessages(platform: Platform): Promise<void> {
  for (;;) {
    const messages = await runSql<Posted>(
      platform.db.manager,
      `SELECT id, run_id AS "runId", kind, key FROM run_outbox
       WHERE created_at < now() - interval '2 seconds' ORDER BY created_at LIMIT ${MESSAGES_A_BATCH}`,
      [],
    );
    const sent = await pLimit(MESSAGES_AT_ONCE).map(messages, (message) =>
      tryRepair(platform, message.runId, () => deliver(platform, message)),
    );
    if (messages.length < MESSAGES_A_BATCH || sent.includes(false)) return;
  }
}

/** One run's trouble must not keep the sweep from the others. */
export async function tryRepair(
  platform: Platform,
  runId: string,
  repair: () => Promise<void>,
): Promise<boolean> {
  try {
    await repair();
    return true;
  } catch (error) {
    platform.log.warn({ runId }, `The sweep will try this run again: ${messageOf(error)}`);
    return false;
  }
}
