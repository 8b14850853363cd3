import { setTimeout as sleep } from 'node:timers/promises';
import { isOutage } from '@forge/services';
import type { RunTransaction } from '@forge/services/journal';
import { OUTAGE_PAUSE_MS } from '../harness';
import type { Work } from '../work/work';

/** What is known about a side effect exists only in this process, which holds on to it through an outage. */
export async function commitThroughOutage<T>(
  { activity }: Work,
  write: (tx: RunTransaction) => Promise<T>,
): Promise<T> {
  for (;;) {
    try {
      return await activity.transact(write);
    } catch (error) {
      if (!isOutage(error)) throw error;
      await sleep(OUTAGE_PAUSE_MS, undefined, { signal: activity.stopping });
    }
  }
}
