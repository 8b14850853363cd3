import { pauses, request } from '@forge/sdk';
import { note } from '../output';
import { styled, type Text } from '../terminal/text';
import { callApi, type Send } from './client';

/** Only for what may be asked twice. It asks until Forge answers, as `what` goes on whether or not the API is up. */
export function patiently(what: string, say: (text: Text) => void): Send {
  return async (query, variables) => {
    let wasAway = false;
    const data = await callApi((target) => request(target, query, variables), {
      forMs: Infinity,
      onRetry({ message }) {
        if (!wasAway) say(styled('yellow', `${message}\n${what} is safe. Still trying.`));
        wasAway = true;
      },
    });
    if (wasAway) say(styled('dim', 'Connected again.'));
    return data;
  };
}

/** Looks until `progressOf` gives nothing, and says each new thing that it gives meanwhile. */
export async function waitOn<T>(
  what: string,
  look: (ask: Send) => Promise<T>,
  progressOf: (seen: T) => string | false,
): Promise<T> {
  const ask = patiently(what, note);
  const pause = pauses();
  for (let said = ''; ; await pause()) {
    const seen = await look(ask);
    const progress = progressOf(seen);
    if (progress === false) return seen;
    if (progress !== said) note(styled('dim', (said = progress)));
  }
}
