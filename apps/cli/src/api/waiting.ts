import { setTimeout as sleep } from 'node:timers/promises';
import { isRefusal } from '../failure';
import { note } from '../output';
import { styled, type Text } from '../terminal/text';
import { type Send, send } from './client';

/** Between looks: short while things are busy, and longer the longer they have been quiet. */
export const PAUSE_MS = { least: 50, most: 1000 };

/** For queries only. It asks until Forge answers, as `what` goes on whether or not the API is up. */
export function patiently(what: string, say: (text: Text) => void): Send {
  return async (query, variables) => {
    for (let failures = 0; ; failures++) {
      try {
        const data = await send(query, variables);
        if (failures > 0) say(styled('dim', 'Connected again.'));
        return data;
      } catch (error) {
        // INTERNAL is what the API answers while its database is away.
        if (!isRefusal(error, 'UNREACHABLE', 'INTERNAL', 'UNAVAILABLE', 'RATE_LIMITED')) throw error;
        if (failures === 0) say(styled('yellow', `${error.message}\n${what} is safe. Still trying.`));
        await sleep(Math.min(PAUSE_MS.least * 2 ** failures, PAUSE_MS.most));
      }
    }
  };
}

/** Looks until `progressOf` gives nothing, and says each new thing that it gives meanwhile. */
export async function waitOn<T>(
  what: string,
  look: (ask: Send) => Promise<T>,
  progressOf: (seen: T) => string | false,
): Promise<T> {
  const ask = patiently(what, note);
  for (let said = '', pause = PAUSE_MS.least; ; pause = Math.min(pause * 1.5, PAUSE_MS.most)) {
    const seen = await look(ask);
    const progress = progressOf(seen);
    if (progress === false) return seen;
    if (progress !== said) note(styled('dim', (said = progress)));
    await sleep(pause);
  }
}
