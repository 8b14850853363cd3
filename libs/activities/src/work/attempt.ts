import type { Verdict, WorkRef } from '@forge/domain';
import { isOutage, NotConnected } from '@forge/services';
import { abortRun, readStanding, RunGone, type Standing, updateVisit } from '@forge/services/journal';
import { asStepFailure, Detour, ProviderOutage, Rejection, RunFailure, StepFailure } from '../failures';
import { ENDED, HandedOver, type RunActivity, Superseded } from '../harness';
import { claim } from './claim';
import { conclude, concludeRejected } from './conclude';
import { waitForCredential } from './credential-wait';
import { keepReply } from './keep-reply';
import { mayClaimLate, presume, WronglyPresumed } from './late-claim';
import { leaveRecord, OffRecord } from './record';
import { Work } from './work';

type Act = (work: Work) => Promise<Verdict>;

/** Claims the visit and performs `act` on it. Whatever goes wrong is stored, and comes back as a verdict. */
export async function attempt(activity: RunActivity, ref: WorkRef, act: Act): Promise<Verdict> {
  const work = await activity.transact(
    (tx, standing: Standing) => claim(tx, activity, ref, standing),
    (reader) => readStanding(reader, activity.plan.run, ref),
  );
  return work instanceof Work ? perform(work, act) : work;
}

/** The same for a step from its beginning, which may not need a claim of its own. */
export async function attemptStep(activity: RunActivity, ref: WorkRef, act: Act): Promise<Verdict> {
  if (!mayClaimLate(activity, ref)) return attempt(activity, ref, act);
  try {
    return await perform(await presume(activity, ref), act);
  } catch (error) {
    if (error instanceof WronglyPresumed) return attempt(activity, ref, act);
    throw error;
  }
}

async function perform(work: Work, act: Act): Promise<Verdict> {
  try {
    const verdict = await act(work);
    await work.flush();
    return verdict;
  } catch (error) {
    const notTheStep =
      error instanceof Superseded || error instanceof RunGone || work.activity.signal.aborted;
    if (notTheStep) throw error;
    if (error instanceof HandedOver) return work.flush().then(() => ({ kind: 'again' }));
    if (isOutage(error)) {
      await keepReply(work);
      throw error;
    }
    if (error instanceof OffRecord) return work.commit((tx) => leaveRecord(tx, work, error));
    if (error instanceof NotConnected && work.plan.policy.follows) {
      const why = new OffRecord('whose tools could not be listed', error.message);
      return work.commit((tx) => leaveRecord(tx, work, why));
    }
    if (error instanceof NotConnected) return work.commit((tx) => waitForCredential(tx, work.ref, error));
    if (error instanceof Rejection) return work.commit((tx) => concludeRejected(tx, work, error));
    if (error instanceof Detour) {
      const end = { status: 'failed', error: error.failure, to: error.to } as const;
      return work.commit((tx) => conclude(tx, work.plan, work.ref, end));
    }
    return recordFailure(work, asStepFailure(error) ?? unexpected(work, error));
  }
}

function unexpected(work: Work, error: unknown): StepFailure {
  work.activity.platform.log.error({ err: error, ...work.ref }, 'A step failed unexpectedly');
  // One of them may be the cause, and must not keep the failure from being recorded.
  work.discardDeferred();
  return new StepFailure('internal', "Forge could not perform this step. The worker's log has the cause.");
}

function recordFailure(work: Work, error: StepFailure): Promise<Verdict> {
  return work.commit(async (tx): Promise<Verdict> => {
    if (error instanceof RunFailure) {
      await abortRun(tx, work.ref.runId, { status: 'failed', error: error.failure });
      return ENDED;
    }
    await updateVisit(tx, work.ref, { error: error.failure });
    const patienceMs = error instanceof ProviderOutage ? error.patienceMs : undefined;
    return { kind: 'failed', fault: error.fault, retryAfterMs: error.retryAfterMs, patienceMs };
  });
}
