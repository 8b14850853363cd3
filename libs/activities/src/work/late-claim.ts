import { approvalOf, usesOf, WHOLE_STEP, type WorkRef } from '@forge/domain';
import { beginVisit, readItemInput, readStanding, type VisitState } from '@forge/services/journal';
import { type RunActivity, Superseded } from '../harness';
import { isBarred, leaveQueue } from './claim';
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

export function mayClaimLate({ plan, follows }: RunActivity, ref: WorkRef): boolean {
  // A replay finds its place in the record by the visit's row.
  if (plan.policy.follows) return false;
  const step = stepOf(plan, ref);
  const isItem = ref.item !== WHOLE_STEP;
  const isPlain = ref.attempt === 1 && (isItem || (step.each === undefined && !approvalOf(step)));
  const isAdmitted = plan.run.maxConcurrency === null || isItem || follows === true;
  // `now()` is the visit's stored start.
  return (
    isPlain && isAdmitted && !usesOf(step).now && handlerOf(step).onlyReadsAtFirst?.(step, plan) === true
  );
}

export async function presume(activity: RunActivity, ref: WorkRef): Promise<Work> {
  const { plan, platform } = activity;
  // Every item was filled in when its step began.
  const input = ref.item === WHOLE_STEP ? null : await readItemInput(platform.db.manager, ref);
  if (input === undefined) throw new WronglyPresumed();

  return new Work(activity, ref, { ...JUST_BEGUN, input }, new Date(), async (reader) => {
    const standing = await readStanding(reader, plan.run, ref);
    const { status, permitted, begun } = standing;
    const isOpen = permitted && (status === 'queued' || status === 'running');
    if (begun || !isOpen || isBarred(activity, ref, standing)) throw new WronglyPresumed();
    return async (tx) => {
      if (status === 'queued') await leaveQueue(tx, plan.run);
      beginVisit(tx, ref);
    };
  });
}
