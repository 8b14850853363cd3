import { messageOf, type RunStatus } from '@forge/domain';
import { WorkflowNotFoundError } from '@temporalio/client';
import pLimit from 'p-limit';
import { deliver, type Posted, send } from '../platform/outbox';
import type { Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import { abortRun } from './endings';
import { inRunTree } from './in-run-tree';
import type { RunTree } from './transaction';

const MESSAGES_A_BATCH = 200;
const MESSAGES_AT_ONCE = 2;
const RUNS_A_SWEEP = 200;

interface OpenRun extends RunTree {
  id: string;
  status: RunStatus;
}

export const WORKFLOW_LOST = {
  status: 'failed',
  error: {
    code: 'lost',
    message: 'Its Temporal workflow is gone: it was terminated, or Temporal lost its data. Retry the run.',
  },
} as const;

/** Sends what Temporal never heard, and closes runs whose workflow no longer exists. */
export async function sweepRuns(platform: Platform): Promise<void> {
  await resendMessages(platform);
  // Least recently checked first, so that every open run gets its turn however many there are.
  const due = await runSql<OpenRun>(
    platform.db.manager,
    `UPDATE runs SET checked_at = now() WHERE id IN (
       SELECT id FROM runs WHERE ended_at IS NULL AND checked_at < now() - $1 * interval '1 millisecond'
       ORDER BY checked_at LIMIT ${RUNS_A_SWEEP} FOR NO KEY UPDATE SKIP LOCKED)
     RETURNING id, status, root_id AS "rootId", workspace_id AS "workspaceId"`,
    [2 * platform.settings.sweepIntervalMs],
  );
  for (const run of due) await tryRepair(platform, run.id, () => checkWorkflow(platform, run));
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

async function checkWorkflow(platform: Platform, run: OpenRun): Promise<void> {
  try {
    const { status } = await platform.temporal.workflow.getHandle(run.id).describe();
    if (status.name === 'RUNNING' || status.name === 'CONTINUED_AS_NEW' || status.name === 'PAUSED') return;
  } catch (error) {
    // Any other error is no answer, and closes nothing.
    if (!(error instanceof WorkflowNotFoundError)) throw error;
    // Nothing has happened yet. A child is for its parent to start.
    if (run.status === 'queued') {
      return run.id === run.rootId ? send(platform, { kind: 'start', runId: run.id }) : undefined;
    }
  }
  await inRunTree(platform, run, (tx) => abortRun(tx, run.id, WORKFLOW_LOST));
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
