import { setTimeout } from 'node:timers/promises';

/** Between looks: short while things are busy, and longer the longer they have been quiet. */
export const PAUSE_MS = { least: 50, most: 1000 };

interface Batch {
  events: unknown[];
  cursor: string;
  hasMore: boolean;
  ended: boolean;
}

/** Throws the signal's own reason, as `fetch` does. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

/** A run's log to its end, with an empty batch for each look that found nothing new. */
export async function* readLog<B extends Batch>(
  readAfter: (cursor: string | null) => Promise<B>,
  { after = null, signal }: { after?: string | null; signal?: AbortSignal } = {},
): AsyncGenerator<B, void> {
  for (let pause = pauses(signal); ;) {
    const batch = await readAfter(after);
    yield batch;
    if (batch.ended) return;
    after = batch.cursor;
    if (batch.events.length > 0) pause = pauses(signal);
    if (!batch.hasMore) await pause();
  }
}

/** Each call of the result sleeps longer than the one before. */
export function pauses(signal?: AbortSignal): () => Promise<void> {
  let count = 0;
  return () => sleep(Math.min(PAUSE_MS.least * 1.3 ** count++, PAUSE_MS.most), signal);
}
