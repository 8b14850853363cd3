import { approvalOf, WHOLE_STEP, type WorkRef } from '@forge/domain';
import { beginVisit, isBegun, readStanding, type RunPlan, type VisitState } from '@forge/services/journal';
import { type RunActivity, Superseded } from '../harness';
import { leaveQueue } from './claim';
import { handlerOf } from './step-handler';
import { stepOf, Work } from './work';

// A step that only reads until its first commit makes its claim in that commit, which saves a transaction.

/** The visit or its run was not as presumed. Nothing has been written, and an ordinary claim sorts it out. */
export class WronglyPresumed extends Superseded {}

const JUST_BEGUN: VisitState = {
  status: 'running',
  attempt: 1,
  fence: 1,
  input: null,
  error: null,
  nextStepId: null,
  waitReason: null,
  wakeAt: null,
  startedAt: null,
};

export function mayClaimLate(plan: RunPlan, ref: WorkRef): boolean {
  const step = stepOf(plan, ref);
  const isPlain =
    ref.attempt === 1 && ref.item === WHOLE_STEP && step.each === undefined && !approvalOf(step);
  return (
    isPlain && plan.run.maxConcurrency === null && handlerOf(step).onlyReadsAtFirst?.(step, plan) === true
  );
}

export function presume(activity: RunActivity, ref: WorkRef): Work {
  const { run } = activity.plan;
  return new Work(activity, ref, JUST_BEGUN, new Date(), async (reader) => {
    const [{ status, permitted }, begun] = await Promise.all([
      readStanding(reader, run),
      isBegun(reader, ref),
    ]);
    if (begun || !permitted || (status !== 'queued' && status !== 'running')) throw new WronglyPresumed();
    return async (tx) => {
      if (status === 'queued') await leaveQueue(tx, run);
      beginVisit(tx, ref);
    };
  });
}
