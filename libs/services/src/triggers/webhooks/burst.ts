import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { type Posted, tryToDeliver } from '../../platform/outbox';
import type { Platform } from '../../platform/platform';

// Senders give up on a slow answer, and runs can wait. So in a burst this process accepts first and starts after.
// Nothing depends on the line: each start is in the outbox too, and the sweep sends it.

const BURST = 10;
const PAUSE_MS = 200;
const LONGEST_LINE = 10_000;

/** One for each webhook that has starts to send, so that none waits behind another's burst. */
const lines = new Map<string, LimitFunction>();
let receiving = 0;

export function whileReceiving<T>(receive: () => Promise<T>): Promise<T> {
  receiving++;
  return receive().finally(() => receiving--);
}

export function startPaced(platform: Platform, webhookId: string, start: Posted): void {
  const line = lines.get(webhookId) ?? pLimit(2);
  if (line.pendingCount >= LONGEST_LINE) return;
  lines.set(webhookId, line);
  void line(async () => {
    if (receiving >= BURST) await sleep(PAUSE_MS);
    await tryToDeliver(platform, start);
    if (line.pendingCount === 0 && line.activeCount === 1) lines.delete(webhookId);
  });
}
