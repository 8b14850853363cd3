import type { Outline, StepOutline } from './outline';
import { nextPosition, type Position } from './position';
import type { Verdict, WorkRef } from './verdict';

// A stretch is several steps, or several items of an `each`, that one activity does in a row.

/** An activity begins nothing more once it is this old. */
export const STRETCH_MS = 1000;

const MOST_STEPS_AHEAD = 32;
const MOST_ITEMS_AHEAD = 500;
const LEAST_ITEMS_AHEAD = 4;
const SHORT_ITEM_MS = 250;

/** A step or item that comes next, by how it differs from the activity's own. */
export type Ahead = (Pick<WorkRef, 'stepId' | 'visit' | 'count'> | Pick<WorkRef, 'item'>) & {
  /** Its time-out. */
  timeMs?: number;
};

/** What the workflow allows one `advance`. */
export interface Leeway {
  /** What is left of the attempt's time-out. */
  timeMs?: number;
  /** Where it may go on to, in order, for as long as each succeeds with no jump. */
  ahead?: Ahead[];
}

/** The verdict on one step or item, with how long the activity worked at it. */
export type TimedVerdict = (Verdict | { kind: 'outOfTime' }) & { workedMs?: number };

/** The activity went `count` places ahead, and `last` is its verdict there. All before that succeeded. */
export interface PassedVerdict {
  kind: 'passed';
  count: number;
  last: TimedVerdict;
}

export type StretchVerdict = TimedVerdict | PassedVerdict;

/** The time-out of a step with `each` is for one item, and not for the whole visit. */
export function timeoutOf({ fanOut, timeoutMs }: StepOutline): number | undefined {
  return fanOut ? undefined : timeoutMs;
}

/** The visits that follow this one if nothing jumps, as far as the run's limit of steps allows. */
export function stepsAhead({ steps, maxSteps }: Outline, { step, visit, counts }: Position): Ahead[] {
  const most = Math.max(0, Math.min(MOST_STEPS_AHEAD, maxSteps - visit));
  return steps.slice(step + 1, step + 1 + most).map((next, index) => ({
    stepId: next.id,
    visit: visit + index + 1,
    count: (counts[step + index + 1] ?? 0) + 1,
    timeMs: timeoutOf(next),
  }));
}

export function positionAhead(outline: Outline, from: Position, count: number): Position | undefined {
  let position: Position | undefined = from;
  for (let moved = 0; position && moved < count; moved++) position = nextPosition(outline, position);
  return position;
}

/**
 * How many items the next activity may go on to, judging by the latest one. They wait for that activity even if it
 * turns out slow, so there are none unless items are short, and never more than one lane's share of what is left.
 */
export function itemsAhead(latest: StretchVerdict | undefined, left: number, lanes: number): number {
  const { last, count } = latest?.kind === 'passed' ? latest : { last: latest, count: 0 };
  const share = Math.floor(left / lanes);
  if ((last?.workedMs ?? Infinity) > SHORT_ITEM_MS || share < LEAST_ITEMS_AHEAD) return 0;
  return Math.min(LEAST_ITEMS_AHEAD * (count + 1), share, MOST_ITEMS_AHEAD);
}
