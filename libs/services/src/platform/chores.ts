import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@forge/domain';
import type { Platform } from './platform';

interface Chore {
  /** Completes "Cannot …" in the log. */
  name: string;
  everyMs: number;
  /** Waits before the first time too. Default false. */
  waitsFirst?: boolean;
  run(): Promise<unknown>;
}

/** Does a process's own chore until the signal aborts. A fault is logged once, however long it lasts. */
export function repeatChore({ log }: Platform, signal: AbortSignal, chore: Chore): void {
  const pause = (): Promise<void> => sleep(chore.everyMs, undefined, { signal });
  const repeat = async (): Promise<void> => {
    if (chore.waitsFirst) await pause();
    for (let lastFault = ''; ; await pause()) {
      const fault = await chore.run().then(() => '', messageOf);
      if (fault && fault !== lastFault && !signal.aborted) log.warn(`Cannot ${chore.name}: ${fault}`);
      lastFault = fault;
    }
  };
  // It ends only by being aborted.
  repeat().catch(() => undefined);
}
