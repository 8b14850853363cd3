import type { Outline } from './outline';

export interface Position {
  /** Index into the outline's steps. */
  step: number;
  /** This visit's number in the run, from 1. */
  visit: number;
  /** Visits so far of each step, this one included. */
  counts: number[];
}

/** What the workflow remembers about an unfinished visit or item. */
export interface Progress {
  attempt: number;
  /** Failed attempts that count against the step's retries. */
  failures: number;
  /** The provider's outage that is being waited out: when it began, in epoch milliseconds, and the tries since. */
  outage?: { since: number; tries: number };
  /** The newest call that the model has asked for. */
  lastCall?: number;
  /** What is left of this attempt's time-out. */
  remainingMs?: number;
  /** When the next attempt is due, in epoch milliseconds. */
  retryAt?: number;
  /** The items of a fan-out that were under way. */
  items?: Record<number, Progress>;
}

/** A run workflow's argument, at the start and each time that it continues as new. */
export interface RunInput {
  runId: string;
  outline: Outline;
  position: Position;
  /** In epoch milliseconds. */
  deadline?: number;
  /** The stale watchdog watches it. */
  watched?: boolean;
  /** It belongs on the chat queue, as do the runs that it starts. */
  chat?: boolean;
  progress?: Progress;
}

function indexOfStep(outline: Outline, id: string): number {
  const index = outline.steps.findIndex((step) => step.id === id);
  if (index < 0) throw new RangeError(`The outline has no step ${id}`);
  return index;
}

function arriveAt(step: number, visit: number, counts: number[]): Position {
  return { step, visit, counts: counts.map((count, index) => (index === step ? count + 1 : count)) };
}

/** Where a run begins: its first step, or `from` after the visits that a retry reuses. */
export function firstPosition(outline: Outline, reused: string[] = [], from?: string): Position {
  const tally = new Map<string, number>();
  for (const id of reused) tally.set(id, (tally.get(id) ?? 0) + 1);
  const counts = outline.steps.map((step) => tally.get(step.id) ?? 0);
  return arriveAt(from === undefined ? 0 : indexOfStep(outline, from), reused.length + 1, counts);
}

/** The visit after this one: of the step `to`, else of the next in order. Undefined past the last step. */
export function nextPosition(outline: Outline, position: Position, to?: string): Position | undefined {
  const step = to === undefined ? position.step + 1 : indexOfStep(outline, to);
  return step < outline.steps.length ? arriveAt(step, position.visit + 1, position.counts) : undefined;
}
