import { approvalOf, type DoneVerdict, stepKind, stepsOf, WHOLE_STEP, type WorkRef } from '@forge/domain';
import {
  abandonWork,
  closeVisit,
  endRun,
  type RunEnd,
  type RunPlan,
  type RunTransaction,
  type VisitEnd,
} from '@forge/services/journal';
import type { Rejection } from '../failures';
import { ENDED } from '../harness';
import { verdictOf } from './claim';
import { stepAfterUndo, withFailedUndos } from './cleanup';
import type { Work } from './work';

/** Closes a visit or item, and the run too if a stop says so or there is nowhere to go from here. */
export async function conclude(
  tx: RunTransaction,
  plan: RunPlan,
  ref: WorkRef,
  end: VisitEnd,
  stop?: RunEnd,
): Promise<DoneVerdict | typeof ENDED> {
  const whole = ref.item === WHOLE_STEP;
  const { part } = plan.run;
  const cleanup = part?.kind === 'cleanup' ? part : undefined;
  const isUndo = ref.visit <= (cleanup?.undos ?? 0);
  const to = isUndo ? await stepAfterUndo(tx, plan, ref) : whole ? end.to : undefined;
  closeVisit(tx, ref, { ...end, to });
  if (end.error) {
    const extent = { runId: ref.runId, visit: ref.visit, ...(whole ? {} : { item: ref.item }) };
    await abandonWork(tx, extent, { status: 'cancelled', error: end.error });
  }

  const runEnd = whole ? (stop ?? endAfter(plan, ref, { ...end, to }, isUndo)) : undefined;
  if (!runEnd) return verdictOf({ status: end.status, nextStepId: to ?? null });
  await endRun(tx, ref.runId, cleanup ? await withFailedUndos(tx, ref.runId, cleanup, runEnd) : runEnd);
  return ENDED;
}

function endAfter(
  { definition }: RunPlan,
  { stepId }: WorkRef,
  { status, error, to }: VisitEnd,
  isUndo: boolean,
): RunEnd | undefined {
  if (to !== undefined) return undefined;
  const steps = stepsOf(definition);
  if (isUndo) return { status: 'succeeded' };
  if (!error || status === 'skipped')
    return steps.at(-1)?.id === stepId ? { status: 'succeeded' } : undefined;
  const message = definition.steps?.length ? `Step ${stepId}: ${error.message}` : error.message;
  return { status, error: { ...error, message } };
}

export function concludeRejected(
  tx: RunTransaction,
  { plan, ref, step }: Work,
  { failure, output }: Rejection,
): Promise<DoneVerdict | typeof ENDED> {
  const { onReject, onTimeout } = approvalOf(step) ?? {};
  const timeoutStep = onTimeout === 'reject' || onTimeout === 'approve' ? undefined : onTimeout;
  const to = (failure.code === 'approval_expired' ? timeoutStep : undefined) ?? onReject;
  // Only a step that is nothing but an approval has the answer as its output.
  const kept = stepKind(step) === 'approval' ? output : undefined;
  return conclude(tx, plan, ref, { status: 'rejected', error: failure, output: kept, to });
}
