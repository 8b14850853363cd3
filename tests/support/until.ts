import { setTimeout as sleep } from 'node:timers/promises';

type Falsy = false | 0 | '' | null | undefined;

/** Polls until the function returns something truthy, and returns that. An error thrown by it ends the wait. */
export async function until<T>(
  check: () => T | Falsy | Promise<T | Falsy>,
  { timeoutMs = 30_000 }: { timeoutMs?: number } = {},
): Promise<T> {
  // Made before the first await, so that its stack names the caller.
  const timeout = new Error(`Still not true after ${timeoutMs} ms: ${check.toString()}`);
  const start = performance.now();
  for (let tries = 1; ; tries++) {
    const value = await check();
    if (value) return value;
    const waited = performance.now() - start;
    if (waited > timeoutMs) throw timeout;
    // Ever less often, since asking takes the processor from the work that is waited for.
    await sleep(Math.min(10 * 2 ** tries, 100 + waited / 10, 400));
  }
}
