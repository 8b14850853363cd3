import {
  type DoneVerdict,
  type FailedVerdict,
  itemsAhead,
  outageDelay,
  type PassedVerdict,
  type Progress,
  retryDelay,
  type StepOutline,
  type StretchVerdict,
  timeoutOf,
  type WorkRef,
} from '@forge/domain/flow';
import { giveUp, scheduleRetry } from './activities';
import type { Execution } from './execution';
import { inPool, type Loan } from './pool';
import { driveAttempt, RunEnded, type Stretch } from './drive';
import { Clock } from './timers';

type Place = Omit<WorkRef, 'attempt'>;
type Outcome = DoneVerdict | PassedVerdict | { kind: 'paused'; progress: Progress };

/** Performs one visit of a step, or one item of it, with its time-out and retries. */
export async function performStep(
  execution: Execution,
  step: StepOutline,
  place: Place,
  carried?: Progress,
  { arrival, ...onward }: Stretch = {},
): Promise<Outcome> {
  const progress: Progress = { attempt: 1, failures: 0, ...carried };
  const interrupted = (): boolean => execution.mustPause;

  for (;;) {
    if (progress.retryAt !== undefined) {
      await execution.wait({ forMs: progress.retryAt - Date.now() }, interrupted);
      if (interrupted()) return { kind: 'paused', progress };
      delete progress.retryAt;
    }

    const ref = { ...place, attempt: progress.attempt };
    const clock = new Clock(timeoutOf(step), progress.remainingMs);
    const result = await driveAttempt({
      ...onward,
      arrival: ref.attempt === 1 ? arrival : undefined,
      execution,
      ref,
      clock,
      interrupted,
      fanOut: (items) => performItems(execution, step, place, items, (progress.items ??= {})),
      onCalls: (calls) => {
        // A new round shows that earlier faults have passed. The same calls again show nothing.
        const newest = Math.max(0, ...calls);
        if (newest <= (progress.lastCall ?? 0)) return;
        progress.lastCall = newest;
        delete progress.outage;
        if (!step.retry) progress.failures = 0;
      },
    });
    if (!result) return { kind: 'paused', progress: { ...progress, remainingMs: clock.remainingMs } };
    if (result.kind !== 'failed') return result;

    const delayMs = countFailure(step, progress, result);
    if (delayMs === undefined) {
      const verdict = await giveUp(ref);
      if (verdict.kind === 'ended') throw new RunEnded();
      return verdict;
    }
    const { attempt, failures, outage, lastCall } = progress;
    await scheduleRetry(ref, delayMs, { attempt, failures, outage, lastCall });
    Object.assign(progress, {
      attempt: ref.attempt + 1,
      retryAt: Date.now() + delayMs,
      remainingMs: undefined,
    });
  }
}

/** Returns how long to wait before the next attempt, or undefined when there is to be none. */
function countFailure(
  { retry }: StepOutline,
  progress: Progress,
  failure: FailedVerdict,
): number | undefined {
  if (retry || failure.patienceMs === undefined) return retryDelay(retry, ++progress.failures, failure);
  const outage = (progress.outage ??= { since: Date.now(), tries: 0 });
  return outageDelay({ tries: ++outage.tries, elapsedMs: Date.now() - outage.since }, failure, Math.random());
}

/** Items that pause leave their progress in `underWay`. After a failure, those under way still finish. */
async function performItems(
  execution: Execution,
  { fanOut, ...itemStep }: StepOutline,
  place: Place,
  items: number[],
  underWay: Record<number, Progress>,
): Promise<void> {
  let failed = false;
  const stop = (): boolean => execution.mustPause || (failed && fanOut?.stopOnError === true);
  const lanes = fanOut?.concurrency ?? 1;
  let latest: StretchVerdict | undefined;

  await inPool(items, lanes, stop, async (first, backlog) => {
    let loan: Loan<number> | undefined;
    const stretch: Stretch = {
      offer() {
        loan = backlog.lend(stop() ? 0 : itemsAhead(latest, backlog.size, lanes));
        return loan.items.map((item) => ({ item, timeMs: itemStep.timeoutMs }));
      },
      settle(verdict) {
        latest = verdict;
        loan?.settle(verdict.kind === 'passed' ? verdict.count : 0);
      },
    };

    for (let item: number | undefined = first; item !== undefined;) {
      const outcome = await performStep(execution, itemStep, { ...place, item }, underWay[item], stretch);
      if (outcome.kind === 'paused') underWay[item] = outcome.progress;
      else Reflect.deleteProperty(underWay, item);
      if (outcome.kind === 'done') failed ||= !outcome.succeeded;
      if (outcome.kind !== 'passed') return;
      item = loan?.items[outcome.count - 1];
      stretch.arrival = outcome.last;
    }
  });
}
