import { setTimeout as sleep } from 'node:timers/promises';
import { isOutage } from './outage';
import type { Context } from './platform';
import { topics } from './topics';

/** A wake-up can be lost with the process that was about to send it, and access can be lost without one. */
const LOOK_ANYWAY_MS = 5000;

/** Someone who stays connected to watch something. */
export interface Follower {
  context: Context;
  /** Checks their access again. */
  refresh: () => Promise<Context>;
  /** Aborts when they leave. */
  signal: AbortSignal;
}

interface Following<T> {
  topic: string;
  /** The least time between two looks, which coalesces a burst of wake-ups. */
  gapMs: number;
  /** Reads what is new, if anything. `more` looks again without waiting, and `last` ends the stream. */
  look: (ctx: Context) => Promise<{ news?: T; more?: boolean; last?: boolean }>;
}

/** Looks at once, and again whenever woken. It rides out a database outage. */
export async function* follow<T>(
  follower: Follower,
  { topic, gapMs, look }: Following<T>,
): AsyncGenerator<T> {
  const { signal } = follower;
  let woken = new AbortController();
  const wake = (): void => woken.abort();
  const { wakeups, actor } = follower.context;
  const listening = [topic, topics.access(actor.userId)].map((each) => wakeups.listen(each, wake));
  signal.addEventListener('abort', wake);
  try {
    for (let first = true; !signal.aborted; first = false) {
      woken = new AbortController();
      const seen = await (first ? Promise.resolve(follower.context) : follower.refresh())
        .then(look)
        .catch((error: unknown) => (isOutage(error) ? undefined : Promise.reject(error as Error)));
      if (seen?.news !== undefined) yield seen.news;
      if (seen?.last) return;
      if (seen?.more) continue;
      await sleep(gapMs);
      await sleep(LOOK_ANYWAY_MS, undefined, { signal: woken.signal }).catch(() => undefined);
    }
  } finally {
    for (const stop of listening) stop();
  }
}

/** For a list: sends a summary of what the follower can see, at first and whenever it differs. */
export function followChanges<T extends { revision: string }>(
  follower: Follower,
  topic: string,
  summarize: (ctx: Context) => Promise<T>,
): AsyncGenerator<T> {
  let sent: string | undefined;
  return follow(follower, {
    topic,
    gapMs: 250,
    async look(ctx) {
      const summary = await summarize(ctx);
      const changed = summary.revision !== sent;
      sent = summary.revision;
      return { news: changed ? summary : undefined };
    },
  });
}
