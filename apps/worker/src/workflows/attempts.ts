import {
  type DoneVerdict,
  type Progress,
  retryDelay,
  type StepOutline,
  type WorkRef,
} from '@forge/domain/flow';
import { giveUp, scheduleRetry } from './activities';
import type { Execution } from './execution';
import { inPool } from './pool';
import { RunEnded, settle } from './settle';
import { Clock } from './timers';

type Place = Omit<WorkRef, 'attempt'>;
type Outcome = DoneVerdict | { kind: 'paused'; progress: Progress };

/** Performs one visit of a step, or one item of it, with its time-out and retries. */
export async function performStep(
  execution: Execution,
  step: StepOutline,
  place: Place,
  carried?: Progress,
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
    // The time-out of a step with `each` is for one item.
    const clock = new Clock(step.fanOut ? undefined : step.timeoutMs, progress.remainingMs);
    const result = await settle({
      execution,
      ref,
      clock,
      interrupted,
      fanOut: (items) => performItems(execution, step, place, items, (progress.items ??= {})),
      onCalls: (calls) => {
        // A new turn shows that earlier faults have passed. The same calls again show nothing.
        const newest = Math.max(0, ...calls);
        if (newest <= (progress.lastCall ?? 0)) return;
        progress.lastCall = newest;
        if (!step.retry) progress.failures = 0;
      },
    });
    if (!result) return { kind: 'paused', progress: { ...progress, remainingMs: clock.remainingMs } };
    if (result.kind === 'done') return result;

    progress.failures += 1;
    const delayMs = retryDelay(step.retry, progress.failures, result);
    if (delayMs === undefined) {
      const verdict = await giveUp(ref);
      if (verdict.kind === 'ended') throw new RunEnded();
      return verdict;
    }
    await scheduleRetry(ref, delayMs);
    Object.assign(progress, {
      attempt: ref.attempt + 1,
      retryAt: Date.now() + delayMs,
      remainingMs: undefined,
    });
  }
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

  await inPool(items, fanOut?.concurrency ?? 1, stop, async (item) => {
    const outcome = await performStep(execution, itemStep, { ...place, item }, underWay[item]);
    if (outcome.kind === 'paused') {
      underWay[item] = outcome.progress;
    } else {
      Reflect.deleteProperty(underWay, item);
      failed ||= !outcome.succeeded;
    }
  });
}
