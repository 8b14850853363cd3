import { setTimeout as sleep } from 'node:timers/promises';
import { isOutage } from '@forge/services';
import { readCall } from '@forge/services/journal';
import { OUTAGE_PAUSE_MS } from '../harness';
import type { Work } from './work';

/** After an outage an activity starts over from what is stored. This stores a reply that has been paid for first. */
export async function keepReply(work: Work): Promise<void> {
  const { activity, lastReply } = work;
  if (!lastReply) return;
  for (; ; await sleep(OUTAGE_PAUSE_MS, undefined, { signal: activity.stopping })) {
    try {
      // A commit whose answer was lost may have gone through.
      const { status } = await activity.transact((tx) => readCall(tx, lastReply));
      if (status === 'started') await work.flush();
      return;
    } catch (error) {
      if (!isOutage(error) || activity.signal.aborted) throw error;
    }
  }
}
