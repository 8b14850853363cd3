import { type Runnable, stepsOf } from '../definitions/kinds';
import type { Step } from '../definitions/steps';
import { DEFAULT_RETRY, type Outline, type StepOutline } from '../flow';
import { LIMITS } from '../limits';
import { parseDuration } from '../values/duration';

function outlineStep({ id, timeout, retry, each, concurrency, onItemError }: Step): StepOutline {
  const outline: StepOutline = { id };
  if (timeout) outline.timeoutMs = parseDuration(timeout);
  if (retry) {
    const delayMs = retry.delay ? parseDuration(retry.delay) : DEFAULT_RETRY.delayMs;
    outline.retry = { attempts: retry.attempts, delayMs };
  }
  if (each !== undefined) {
    outline.fanOut = {
      concurrency: concurrency ?? LIMITS.defaultConcurrency,
      stopOnError: onItemError !== 'continue',
    };
  }
  return outline;
}

export function maxStepsOf(steps: Step[], limits: Runnable['limits']): number {
  // A definition with many steps must be able to pass through them without raising its limit.
  return limits?.maxSteps ?? Math.max(LIMITS.defaultMaxSteps, 2 * steps.length);
}

export function outlineOf(runnable: Runnable): Outline {
  const steps = stepsOf(runnable);
  return { steps: steps.map(outlineStep), maxSteps: maxStepsOf(steps, runnable.limits) };
}

/** With no time-outs, and no pause before a retry. */
export function withoutClocks({ steps, maxSteps }: Outline): Outline {
  return {
    maxSteps,
    steps: steps.map(({ timeoutMs, retry, ...step }) => ({
      ...step,
      retry: retry && { ...retry, delayMs: 0 },
    })),
  };
}
