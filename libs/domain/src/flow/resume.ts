import type { Outline } from './outline';
import type { Position, Progress } from './position';

// What a workflow knew, worked out again from what its run has stored.

/** What a workflow leaves with a visit or item each time that it schedules a retry. */
export type Retried = Pick<Progress, 'attempt' | 'failures' | 'outage' | 'lastCall'>;

export interface StepTally {
  stepId: string;
  visits: number;
  /** The number of its latest visit. */
  latest: number;
}

/**
 * The run's latest visit, given its first and a tally of those after that. If the visit has ended, advancing it gives
 * its stored verdict, and the workflow goes on from there.
 */
export function latestPosition(outline: Outline, first: Position, later: StepTally[]): Position {
  const tallies = new Map(later.map((tally) => [tally.stepId, tally]));
  const position = { ...first, counts: [...first.counts] };
  for (const [step, { id }] of outline.steps.entries()) {
    const tally = tallies.get(id);
    if (!tally) continue;
    position.counts[step] = (first.counts[step] ?? 0) + tally.visits;
    if (tally.latest > position.visit) Object.assign(position, { step, visit: tally.latest });
  }
  return position;
}

/** `retryAt` is given while the retry is still waited for. Once it has begun, the outage before it may have ended. */
export function progressAfter({ outage, ...counts }: Retried, retryAt?: number): Progress {
  return retryAt === undefined ? counts : { ...counts, outage, retryAt };
}
