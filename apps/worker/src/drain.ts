import { setTimeout as sleep } from 'node:timers/promises';
import type { Worker } from '@temporalio/worker';

/** For Temporal to hear of the last results, and for calls that were cut off to be recorded as that. */
export const LAST_WORDS_MS = 4000;
const LOOK_MS = 250;

/** Resolves once no activity has been under way for a while. Without Temporal, a worker's `run` never ends. */
export async function untilIdle(workers: Worker[]): Promise<void> {
  for (let idleMs = 0; idleMs < LAST_WORDS_MS; await sleep(LOOK_MS)) {
    const isBusy = workers.some((worker) => worker.getStatus().numInFlightActivities > 0);
    idleMs = isBusy ? 0 : idleMs + LOOK_MS;
  }
}
