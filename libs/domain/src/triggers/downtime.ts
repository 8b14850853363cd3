import { LIMITS } from '../limits';

/** In epoch milliseconds. */
export interface Period {
  since: number;
  until: number;
}

/** The breaks in Forge's uptime until now, oldest first. One too short to make a slot late is none. */
export function outagesBetween(uptime: Period[], now: number): Period[] {
  const outages: Period[] = [];
  let reached = -Infinity;
  for (const { since, until } of [...uptime, { since: now, until: now }].sort((a, b) => a.since - b.since)) {
    if (since - reached > LIMITS.scheduleLatenessMs) outages.push({ since: reached, until: since });
    reached = Math.max(reached, until);
  }
  return outages;
}

/** For how long Forge has been down since that time. */
export function downtimeSince(outages: Period[], at: number): number {
  return outages.reduce((sum, { since, until }) => sum + Math.max(0, until - Math.max(since, at)), 0);
}
