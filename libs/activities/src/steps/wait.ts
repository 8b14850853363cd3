import { childOf, type FilledWait, fillWait, parseDuration, type StepOf } from '@forge/domain';
import { takeSignal, wakeKeyOf } from '@forge/services';
import { updateVisit } from '@forge/services/journal';
import { isDry, stubOf } from '../calls/stubs';
import { Detour, failureOf, StepFailure } from '../failures';
import { OffRecord, recordedVisitOf } from '../work/record';
import type { Granted, Performed, StepHandler } from '../work/step-handler';
import type { Work } from '../work/work';

type Step = StepOf<'wait'>;
type EventWait = Extract<Step['wait'], { event: string }>;

export const waitStep: StepHandler<Step, FilledWait> = {
  prepare: ({ wait }, scope) => fillWait(wait, scope),

  // The step's own time-out counts only time at work, so on a wait for an event it is taken as the wait's.
  perform(work, { id, wait, timeout }, filled, granted) {
    if (work.plan.policy.follows && 'event' in filled)
      return recordedEvent(work, { timeout, ...(wait as EventWait), ...filled });
    if (!('event' in filled))
      return isDry(work) ? { kind: 'output', value: null } : waitOut(work, filled, granted);
    const stub = stubOf(work, id, filled.event);
    if (isDry(work) || stub !== undefined) return { kind: 'output', value: stub ?? {} };
    return awaitEvent(work, { timeout, ...(wait as EventWait), ...filled });
  },
};

/** A duration is counted from a moment that a retry does not move, so that a wait is served once. */
function waitOut(
  work: Work,
  filled: { wait: string } | { until: string },
  granted: Granted | undefined,
): Performed {
  const since = granted?.approval?.decidedAt ?? work.visit.startedAt ?? work.claimedAt;
  const wakeAt = new Date('until' in filled ? filled.until : since.getTime() + parseDuration(filled.wait));
  const forMs = wakeAt.getTime() - work.claimedAt.getTime();
  if (forMs <= 0) return { kind: 'output', value: null };

  work.defer(async (tx) => {
    await updateVisit(tx, work.ref, { waitReason: 'timer', wakeAt });
    tx.reconsider(work.ref.runId);
  });
  return { kind: 'wait', forMs };
}

async function awaitEvent(work: Work, { event, timeout, onTimeout }: EventWait): Promise<Performed> {
  const wakeAt = timeout
    ? (work.visit.wakeAt ?? new Date(work.claimedAt.getTime() + parseDuration(timeout)))
    : null;
  const performed = await work.commit(async (tx): Promise<Performed | undefined> => {
    const signal = await takeSignal(tx, work.plan, work.ref.visit, event, wakeAt);
    await updateVisit(
      tx,
      work.ref,
      signal ? { waitReason: null, wakeAt: null } : { waitReason: 'event', wakeAt },
    );
    tx.reconsider(work.ref.runId);
    if (signal) return { kind: 'output', value: signal.body };
    const forMs = wakeAt ? wakeAt.getTime() - tx.now.getTime() : undefined;
    return forMs === undefined || forMs > 0 ? { kind: 'wait', key: wakeKeyOf(event), forMs } : undefined;
  });
  if (performed) return performed;

  throw timeOutOf({ event, timeout, onTimeout });
}

/** The event that came then, or the time-out that came in its place. */
async function recordedEvent(work: Work, wait: EventWait): Promise<Performed> {
  const recorded = await recordedVisitOf(work);
  if (recorded && !recorded.isCut && childOf(recorded.input, 'event') === wait.event) {
    if (recorded.status === 'succeeded') return { kind: 'output', value: recorded.output };
    if (recorded.error?.code === 'timeout' && wait.timeout) throw timeOutOf(wait);
  }
  throw new OffRecord('whose event did not come in the real run');
}

function timeOutOf({ event, timeout, onTimeout }: EventWait): Error {
  const message = `The event ${event} did not come within ${timeout}.`;
  return onTimeout
    ? new Detour(failureOf('timeout', message), onTimeout)
    : new StepFailure('timeout', message, 'retryable');
}
