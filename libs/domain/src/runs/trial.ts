import type { Runnable } from '../definitions/kinds';
import type { PlacedStep, Step } from '../definitions/steps';
import { LIMITS } from '../limits';
import { formatDuration } from '../values/duration';

// A trial is a dry run of a definition that has been cut down to one step, which looks back on an earlier run.

export interface Trial {
  /** The visit of the earlier run, or of one of its parts, in whose place the step stands. */
  source: { runId: string; visit: number } | null;
  /** Those of the whole definition, all of which the step may name. */
  stepIds: string[];
  events: string[];
}

/** Without whatever would lead to another step, or to another attempt. */
function standingAlone(step: Step): Step {
  const { goto, onError, undo, memory, ...alone } = step;
  if (typeof alone.approval === 'object') {
    const { onReject, onTimeout, ...approval } = alone.approval;
    alone.approval = approval;
  }
  return { ...alone, retry: { attempts: 1 } };
}

export function asTrial(definition: Runnable, step: Step): Runnable {
  const { finally: _final, notify, limits: { concurrency, ...limits } = {}, ...rest } = definition;
  return {
    ...rest,
    limits: { ...limits, timeout: formatDuration(LIMITS.trialMs) },
    steps: [standingAlone(step)],
  };
}

/** A point of an earlier run: before a step's visit, after it, or at the start of a list that the step holds. */
export interface Vantage {
  stepId: string;
  is: 'before' | 'after' | 'inside';
  branch?: string;
}

/** Where a step could stand in an earlier run, best first. That run may have had no such step, or not reached it. */
export function vantagesOf({ step, list, index }: PlacedStep<Step>): Vantage[] {
  const { holder, branch } = list;
  const earlier = list.steps.slice(0, index).toReversed();
  return [
    { stepId: step.id, is: 'before' },
    ...earlier.map(({ id }): Vantage => ({ stepId: id, is: 'after' })),
    ...(holder ? [{ stepId: holder.step.id, is: 'inside', branch } as const, ...vantagesOf(holder)] : []),
  ];
}
