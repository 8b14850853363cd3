import { LIMITS } from '../limits';

/** Temporal's `Priority`. A lower `priorityKey` goes first, and within one, the fairness keys take turns by weight. */
interface Share {
  priorityKey: number;
  fairnessKey: string;
  fairnessWeight: number;
}

/** Temporal's default, of 1 to 5, which all that is not a run has. */
const USUAL = 3;

/**
 * A new run's share of the workers, given how many runs each definition of its workspace has queued.
 * Fairness alone would not do: a server may have it switched off, and it does not reach a worker's own queue of workflows.
 */
export function shareOf(definitionId: string, queued: ReadonlyMap<string, number>): Share {
  const own = queued.get(definitionId) ?? 0;
  const all = [...queued.values()].reduce((sum, count) => sum + count, 0);
  return {
    priorityKey: USUAL + Number(all >= LIMITS.backlogRuns) + Number(own >= LIMITS.backlogRuns),
    fairnessKey: definitionId,
    // A workspace's weights add up to 1, so it gains nothing by spreading its runs over many definitions.
    fairnessWeight: 1 / (queued.size + Number(own === 0)),
  };
}
