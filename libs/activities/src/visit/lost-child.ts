import type { WaitVerdict } from '@forge/domain';
import { countLoss, findWorkflow, wasCancelledByParent } from '@forge/services/journal';
import { Context } from '@temporalio/activity';
import type { RunActivity } from '../harness';

/** It is being cancelled with the workflow that was its parent before, or could not be asked about. */
const STILL_THERE: WaitVerdict = { kind: 'wait', forMs: 2000 };

/** For a child whose workflow failed or would not start. Its parent then starts another, unless its run has ended. */
export async function noteLostChild({ platform, plan }: RunActivity): Promise<WaitVerdict | undefined> {
  const workflow = await findWorkflow(platform, plan.run.id).catch(() => undefined);
  if (!workflow || workflow.isOpen) return STILL_THERE;
  await countLoss(platform, plan.run, workflow);
  return undefined;
}

/** A parent's run ends its children in Postgres. A cancellation that comes down through Temporal alone ends none. */
export function outlivesCancellation({ platform, plan: { run } }: RunActivity): Promise<boolean> {
  return run.parentId
    ? wasCancelledByParent(platform, run.id, Context.current().info.workflowExecution?.runId)
    : Promise.resolve(false);
}
