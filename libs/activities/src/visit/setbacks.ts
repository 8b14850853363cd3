import {
  type DoneVerdict,
  type Failure,
  type Halt,
  hasEnded,
  isOpenCall,
  outlineOf,
  type Retried,
  type Verdict,
  type WaitVerdict,
  type WorkRef,
} from '@forge/domain';
import { type Call, faultPoint } from '@forge/services';
import {
  abandonCall,
  abortRun,
  claimVisit,
  endAttempt,
  readCalls,
  readStanding,
  readVisit,
  type RunEnd,
  type RunPlan,
  type RunTransaction,
  stopChild,
  stopFollowing,
  updateCall,
  updateVisit,
  type VisitState,
} from '@forge/services/journal';
import { mayStillInquire } from '../calls/commits';
import { isOwnCallDone } from '../calls/own-call';
import { loseSend } from '../calls/questions';
import { failureOf } from '../failures';
import { ENDED, type RunActivity } from '../harness';
import { verdictOf } from '../work/claim';
import { conclude } from '../work/conclude';
import { OffRecord, stopAt } from '../work/record';
import { verdictOfTimeOut } from '../work/timed-out';
import { stepOf } from '../work/work';
import { noteLostChild, outlivesCancellation } from './lost-child';
import { failureAsRecorded } from './recorded';

// What the workflow records when it, and not a step, finds that something went wrong.

const UNEXPLAINED = failureOf(
  'internal',
  "Forge could not go on with this run. The worker's log has the cause.",
);

function onOpenVisit<T>(
  activity: RunActivity,
  ref: WorkRef,
  act: (tx: RunTransaction, visit: VisitState | undefined) => Promise<T>,
): Promise<T | DoneVerdict | typeof ENDED> {
  return activity.transact(async (tx) => {
    if (hasEnded((await readStanding(tx, activity.plan.run)).status)) return ENDED;
    const visit = await readVisit(tx.manager, ref);
    return visit && hasEnded(visit.status) ? verdictOf(visit) : act(tx, visit);
  });
}

/** Fails the attempt, unless that would hide the outcome of a side effect: then it stands, or a person is asked. */
export function timeOut(activity: RunActivity, ref: WorkRef): Promise<Verdict> {
  const step = stepOf(activity.plan, ref);
  const failure = failureOf('timeout', `It did not finish within its time-out of ${step.timeout}.`);

  return onOpenVisit(activity, ref, async (tx): Promise<Verdict> => {
    // This fences off the activity that ran out of time, and opens the visit if that never began.
    if (ref.call === undefined) await claimVisit(tx, ref);
    const calls = await readCalls(tx.manager, ref, ref.call === undefined ? {} : { number: ref.call });
    let asking = false;
    for (const call of calls.filter(({ status }) => isOpenCall(status))) {
      asking = (await interrupt(tx, activity.plan, ref, call, failure)) || asking;
    }
    if (asking || isOwnCallDone(calls)) return { kind: 'again' };

    await updateVisit(tx, ref, { error: failure });
    await endAttempt(tx, ref);
    return verdictOfTimeOut(tx, ref);
  });
}

/** True if the call now waits for a person, or for its server's word on a commit. */
async function interrupt(
  tx: RunTransaction,
  plan: RunPlan,
  ref: WorkRef,
  call: Call,
  why: Failure,
): Promise<boolean> {
  if (call.status !== 'started') return call.status === 'unknown';
  if (mayStillInquire(call, tx.now)) return true;
  if (call.kind === 'tool') return (await loseSend(tx, plan, ref, call, why.message)).status === 'unknown';
  if (call.childRunId) {
    if ((await stopChild(tx, call, why)) === 'stopped')
      await updateCall(tx, call, { status: 'failed', error: why });
  } else {
    await abandonCall(tx, call, why);
  }
  return false;
}

export function scheduleRetry(
  activity: RunActivity,
  ref: WorkRef,
  delayMs: number,
  counts?: Retried,
): Promise<unknown> {
  return onOpenVisit(activity, ref, async (tx, visit) => {
    const { runId, visit: number, item, attempt } = ref;
    if (visit?.waitReason === 'retry') return;
    const wakeAt = tx.after(delayMs);
    await endAttempt(tx, ref);
    const retried = { failures: attempt, ...counts, attempt: attempt + 1 };
    await updateVisit(tx, ref, { waitReason: 'retry', wakeAt, retried });
    const { message } = visit?.error ?? UNEXPLAINED;
    tx.emit(runId, {
      type: 'step.retry',
      visit: number,
      item,
      attempt: attempt + 1,
      at: wakeAt.toISOString(),
      message,
    });
    tx.reconsider(runId);
  });
}

export async function giveUp(activity: RunActivity, ref: WorkRef): Promise<DoneVerdict | typeof ENDED> {
  await faultPoint(activity.platform.settings, 'step.givingUp', activity.plan.run.workspaceId);
  return onOpenVisit(activity, ref, async (tx, visit) => {
    const { code, message } = visit?.error ?? UNEXPLAINED;
    const own = { code, message: ref.attempt > 1 ? `${message} (attempt ${ref.attempt})` : message };
    const step = stepOf(activity.plan, ref);
    const error = visit
      ? await failureAsRecorded(tx, { plan: activity.plan, ref, isPrompt: 'prompt' in step }, own)
      : own;
    if (error instanceof OffRecord) return stopFollowing(tx, stopAt(step.id, error)).then(() => ENDED);
    await updateVisit(tx, ref, { attempt: ref.attempt });
    return conclude(tx, activity.plan, ref, {
      status: 'failed',
      error,
      to: step.onError,
    });
  });
}

export async function haltRun(activity: RunActivity, why: Halt): Promise<WaitVerdict | undefined> {
  const { plan, transact } = activity;
  if (hasEnded((await transact((tx) => readStanding(tx, plan.run))).status)) return undefined;
  if (why === 'lost') return noteLostChild(activity);
  if (why === 'cancelled' && (await outlivesCancellation(activity))) return undefined;
  await transact((tx) => abortRun(tx, plan.run.id, HALTS[why](plan)));
  return undefined;
}

const HALTS: Record<Exclude<Halt, 'lost'>, (plan: RunPlan) => Required<RunEnd>> = {
  stepLimit: ({ definition }) => ({
    status: 'failed',
    error: failureOf(
      'step_limit',
      `The run reached its limit of ${outlineOf(definition).maxSteps} steps. ` +
        'Look for a loop that never ends, or raise limits.maxSteps.',
    ),
  }),
  timeout: ({ definition }) => ({
    status: 'failed',
    error: failureOf(
      'timeout',
      `The run did not finish within its time-out of ${definition.limits?.timeout}.`,
    ),
  }),
  cancelled: () => ({
    status: 'cancelled',
    error: failureOf('cancelled', 'Its workflow was cancelled in Temporal.'),
  }),
  internal: () => ({ status: 'failed', error: UNEXPLAINED }),
};
