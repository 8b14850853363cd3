import { LIMITS } from '@forge/domain';
import { WorkflowNotFoundError } from '@temporalio/client';
import { send } from '../platform/outbox';
import type { Platform } from '../platform/platform';
import { abortRun } from './endings';
import { inRunTree } from './in-run-tree';
import type { RunTree } from './transaction';

// What becomes of a run that has outlived its workflow.

export interface OpenRun extends RunTree {
  id: string;
  /** The run whose workflow starts its own. A clean-up has none. */
  parentId: string | null;
}

interface Workflow {
  executionId: string;
  startedAt: Date;
  isOpen: boolean;
}

const KEEPS_ENDING = {
  status: 'failed',
  error: {
    code: 'lost',
    message:
      `Its Temporal workflow was ended again after the run had been resumed ${LIMITS.resumesPerDay} times in a day. ` +
      "The workflow's history in Temporal says by what. Stop that, and then retry the run.",
  },
} as const;

/** The run's latest. Undefined only if Temporal answers that there is none: any other error is no answer. */
export async function findWorkflow({ temporal }: Platform, runId: string): Promise<Workflow | undefined> {
  try {
    const { runId: executionId, startTime, status } = await temporal.workflow.getHandle(runId).describe();
    const isOpen = ['RUNNING', 'CONTINUED_AS_NEW', 'PAUSED'].includes(status.name);
    return { executionId, startedAt: startTime, isOpen };
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}

/** Gives the run a workflow if it has none. A child's is for its parent to start. */
export async function repairWorkflow(platform: Platform, run: OpenRun): Promise<void> {
  const { id, parentId } = run;
  const workflow = await findWorkflow(platform, id);
  if (workflow?.isOpen) return;
  // Lost data is never the run's doing, so it does not count against the run.
  if (workflow && !(await countLoss(platform, run, workflow))) return;
  await send(platform, parentId ? { kind: 'wake', runId: parentId, key: id } : { kind: 'resume', runId: id });
}

/** For a workflow that has closed. False if its run has ended, as it does here after too many of these. */
export function countLoss(platform: Platform, run: OpenRun, { executionId }: Workflow): Promise<boolean> {
  return inRunTree(platform, run, async (tx) => {
    const open = await tx.query('SELECT FROM runs WHERE id = $1 AND ended_at IS NULL', [run.id]);
    if (open.length === 0) return false;
    tx.send('INSERT INTO lost_workflows (run_id, execution_id) VALUES ($1, $2) ON CONFLICT DO NOTHING', [
      run.id,
      executionId,
    ]);
    const losses = await tx.query(
      `SELECT FROM lost_workflows WHERE run_id = $1 AND at > now() - interval '1 day'`,
      [run.id],
    );
    if (losses.length > LIMITS.resumesPerDay) return !(await abortRun(tx, run.id, KEEPS_ENDING));
    tx.reports.push(({ log }) => log.warn({ runId: run.id }, 'Resuming a run whose workflow was ended'));
    return true;
  });
}

/** Temporal cancels a workflow whose parent has closed, and a parent's workflow can close while its run goes on. */
export async function wasCancelledByParent(
  { temporal }: Platform,
  runId: string,
  executionId: string | undefined,
): Promise<boolean> {
  const { events } = await temporal.workflow.getHandle(runId, executionId).fetchHistory();
  return (events ?? []).some(
    (event) => event.workflowExecutionCancelRequestedEventAttributes?.externalWorkflowExecution?.workflowId,
  );
}
