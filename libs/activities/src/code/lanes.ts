import { LIMITS } from '@forge/domain';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { Outcome, Script } from './protocol';
import { Sandbox } from './sandbox';

// Code has no side effects, so it can start again. Every script is first given a moment in one warm process. One that
// needs more starts again in a process of its own at a low priority, and so never stands before a short one.

type Task = Pick<Script, 'code' | 'names'>;

const MOMENT = { processorMs: 200, clockMs: 2000 };
const SLOW_AT_ONCE = 2;
/** More would take the worker's activity slots from other runs. */
const SLOW_IN_LINE = 8;

const warm = new Sandbox('normal');
const quickLane = pLimit(1);
const slowLane = pLimit(SLOW_AT_ONCE);
/** So that the items of one endless step do not each take a moment. */
const lately = new LRUCache<string, 'slow'>({ max: 100, ttl: 60_000 });

/** Undefined if it needs more than a moment. */
export function runBriefly(task: Task, owner: string): Promise<Outcome | undefined> {
  return quickLane(async () => {
    if (lately.has(owner)) return undefined;
    const outcome = await warm.run({ ...task, ...MOMENT });
    if (outcome.kind !== 'outOfTime') return outcome;
    lately.set(owner, 'slow');
    return undefined;
  });
}

/** Undefined if too many are in line. */
export function runAtLength(task: Task, signal: AbortSignal): Promise<Outcome> | undefined {
  if (slowLane.pendingCount >= SLOW_IN_LINE) return undefined;
  return slowLane(async () => {
    signal.throwIfAborted();
    const sandbox = new Sandbox('low');
    const stop = (): void => sandbox.stop();
    signal.addEventListener('abort', stop);
    try {
      return await sandbox.run({ ...task, processorMs: LIMITS.codeMs, clockMs: LIMITS.codeClockMs });
    } finally {
      signal.removeEventListener('abort', stop);
      stop();
    }
  });
}
