import { randomInt, randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readValue, writeValue } from '../home/files';
import { identify, isAlive, type ProcessIdentity } from './identity';

export type LockAttempt = { release: () => void } | { heldBy: number };

/**
 * A lock that a killed holder cannot leave stuck. Each contender writes its claim and then looks for other live
 * ones, so two never both win. Both may lose, which is why a loser withdraws and tries again after a random pause.
 */
export async function tryLock(folder: string): Promise<LockAttempt> {
  const claim = join(folder, `${randomUUID()}.claim`);
  for (let attempt = 1; ; attempt++) {
    writeValue(claim, JSON.stringify(identify(process.pid)));
    const [rival] = liveClaims(folder, claim);
    if (!rival) return { release: () => writeValue(claim, null) };
    writeValue(claim, null);
    if (attempt === 6) return { heldBy: rival.pid };
    await sleep(randomInt(10, 100));
  }
}

/** Waits its turn for as long as that takes. */
export async function withLock<T>(folder: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (;;) {
    signal?.throwIfAborted();
    const lock = await tryLock(folder);
    if ('heldBy' in lock) continue;
    try {
      return await work();
    } finally {
      lock.release();
    }
  }
}

function liveClaims(folder: string, own: string): ProcessIdentity[] {
  return readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((path) => path.endsWith('.claim') && path !== own)
    .flatMap((path) => {
      const claim = readValue(path);
      const owner = claim === undefined ? undefined : (JSON.parse(claim) as ProcessIdentity);
      if (owner && isAlive(owner)) return [owner];
      if (owner) writeValue(path, null);
      return [];
    });
}
