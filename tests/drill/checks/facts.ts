import type { Effect, Evidence } from '../evidence';
import { ticketOf } from '../refs';
import { groupBy } from './finding';

export type Facts = ReturnType<typeof factsOf>;

/** The evidence with its indexes, so that no check searches a whole log for each thing that it examines. */
export function factsOf(evidence: Evidence) {
  const { runs, effects, decisions } = evidence;
  const sends = groupBy(effects, ({ ref }) => ref);
  return {
    ...evidence,
    sends,
    /** A repeat may come at any time, so order is judged by each effect's first arrival. */
    first: (ticket: string, place: string): Effect | undefined => sends.of(`${ticket}/${place}`)[0],
    effectsOfTicket: groupBy(effects, ({ ref }) => ticketOf(ref)),
    decisionsOfRef: groupBy(decisions, ({ ref }) => ref),
    runsOfTicket: groupBy(runs, ({ ticket }) => ticket),
    /** By its own id, and by those of its blocks and branches. */
    runOf: new Map(runs.flatMap((run) => [run, ...run.parts].map(({ id }) => [id, run] as const))),
    topRuns: runs.filter(({ parentId }) => !parentId),
  };
}
