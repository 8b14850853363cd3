import { allStepsOf, asDispatched, readUndoId } from '@forge/domain';
import { loadPlan } from '../journal/plan';
import type { Context } from '../platform/platform';

/** Each step's place, from 1, in the version that its run uses. An undo has its step's. Give it only steps that the actor has been shown. */
export async function numberSteps(
  ctx: Context,
  steps: readonly { runId: string; stepId: string }[],
): Promise<(number | null)[]> {
  const orders = new Map<string, string[]>();
  for (const runId of new Set(steps.map((step) => step.runId))) {
    const plan = runId ? await loadPlan(ctx.db.manager, runId) : undefined;
    // A trial has only the one step, which is seldom the first.
    if (plan && !plan.policy.script?.trial)
      orders.set(
        runId,
        allStepsOf(asDispatched(plan.pinned.byId(plan.run.definitionId), plan.run.dispatchPath)).map(
          ({ id }) => id,
        ),
      );
  }
  return steps.map(
    ({ runId, stepId }) => (orders.get(runId) ?? []).indexOf(readUndoId(stepId).stepId) + 1 || null,
  );
}
