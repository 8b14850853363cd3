import type { JobName } from './names';
import type { RunInput } from './position';

/** The `item` of a visit itself, as opposed to one item of its fan-out. */
export const WHOLE_STEP = -1;

/** One attempt at a visit, at an item of it, or at one of their calls. */
export interface WorkRef {
  runId: string;
  stepId: string;
  visit: number;
  /** Which visit of this step it is, from 1. */
  count: number;
  item: number;
  call?: number;
  attempt: number;
}

/** The wake-up that says that a worker has taken up this attempt's turn. */
export function turnKeyOf({ visit, item, attempt }: WorkRef): string {
  return `turn:${visit}/${item}/${attempt}`;
}

/** `passing` is retried by default, `retryable` only when the step has `retry`, and `final` never. */
export type Fault = 'passing' | 'retryable' | 'final';

export interface FailedVerdict {
  kind: 'failed';
  fault: Fault;
  retryAfterMs?: number;
  /** A provider is down, and nobody is watching: a step with no `retry` of its own keeps trying for this long. */
  patienceMs?: number;
}

export interface DoneVerdict {
  kind: 'done';
  succeeded: boolean;
  /** The step to go to, when it is not the next in order. */
  to?: string;
}

/** Come back when woken with `key` or after `forMs`, whichever is first. */
export interface WaitVerdict {
  kind: 'wait';
  key?: string;
  forMs?: number;
}

/** Work that the workflow must do, or wait for, before it asks again. */
export type Suspension =
  | { kind: 'again' }
  | WaitVerdict
  | { kind: 'calls'; calls: number[] }
  | { kind: 'items'; items: number[] }
  | { kind: 'child'; run: RunInput }
  /** A runtime's turn, which one activity attends to its end. */
  | { kind: 'turn' };

/** All that an activity tells its workflow. It goes into Temporal's history, so it holds no content. */
export type Verdict = Suspension | DoneVerdict | FailedVerdict | { kind: 'ended' };

/** Why a workflow, rather than a step, ends a run. A parent says `lost` of a child, which ends only if that keeps happening. */
export type Halt = 'stepLimit' | 'timeout' | 'cancelled' | 'lost' | 'internal';

/** The items that a job has to do next, and how many at once. With none, it is over. */
export interface Batch {
  items: number[];
  atOnce: number;
}

export interface ItemRef {
  job: JobName;
  id: string;
  item: number;
  /** No other item of the job is under way. */
  alone: boolean;
}

/** `ended` is for the one item. */
export type ItemVerdict = { kind: 'again' } | WaitVerdict | FailedVerdict | { kind: 'ended' };
