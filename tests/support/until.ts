import { setTimeout as sleep } from 'node:timers/promises';

type Falsy = false | 0 | '' | null | undefined;

/** Polls until the function returns something truthy, and returns that. An error thrown by it ends the wait. */
export async function until<T>(
  check: () => T | Falsy | Promise<T | Falsy>,
  { timeoutMs = 30_000 }: { timeoutMs?: number } = {},
): Promise<T> {
  // Made before the first await, so that its stack names the caller.
  const timeout = new Error(`Still not true after ${timeoutMs} ms: ${check.toString()}`);
  const deadline = performance.now() + timeoutMs;
  for (let pause = 10; ; pause = Math.min(pause * 2, 100)) {
    const value = await check();
    if (value) return value;
    if (performance.now() > deadline) throw timeout;
    await sleep(pause);
  }
}
