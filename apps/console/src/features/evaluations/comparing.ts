interface Result {
  target: string;
  evaluation: string | null;
  version: number;
  createdAt: string;
  cappedCases: number;
  scores: unknown[] | null;
}

type Dated = Pick<Result, 'version' | 'createdAt'>;

/** Whichever is open, a comparison reads from the earlier version to the later, and within a version by time. */
export function isEarlier(one: Dated, other: Dated): boolean {
  return one.version === other.version ? one.createdAt < other.createdAt : one.version < other.version;
}

/**
 * The newest result of each version that says something of it, for the evaluation that ran last. Other evaluations
 * have other cases. `results` are newest first.
 */
export function latestByVersion<Each extends Result>(results: Each[]): Each[] {
  const scored = results.filter(({ scores, cappedCases }) => scores && cappedCases === 0);
  const alike = scored.filter(
    ({ target, evaluation }) => target === scored[0]?.target && evaluation === scored[0].evaluation,
  );
  return [...new Map(alike.toReversed().map((result) => [result.version, result])).values()].sort(
    (a, b) => a.version - b.version,
  );
}
