/** A word of a question, as Postgres stems it, and how many of the collection's passages have it. */
export interface Term {
  term: string;
  passages: number;
}

/** Each query is a Postgres `tsquery`. */
interface TextSearch {
  /** Where the passages to rank come from, and the most to take from each. */
  sources: { query: string; limit: number }[];
  weights: { query: string; weight: number }[];
}

const TERMS = 16;
/** Ranking reads each candidate, so this bounds the time that a search takes in a collection of any size. */
const CANDIDATES = 1200;
const COMMON_CANDIDATES = 300;

function quoted({ term }: Term): string {
  return `'${term.replace(/['\\]/g, '$&$&')}'`;
}

/**
 * Every passage with one of the rare words is ranked. A word that is too common for that only adds to a rank,
 * unless a passage has it together with the other common ones.
 */
export function planTextSearch(found: Term[], total: number): TextSearch {
  const terms = found.toSorted((a, b) => a.passages - b.passages).slice(0, TERMS);
  let room = CANDIDATES;
  const rare = terms.filter(({ passages }) => (room -= passages) >= 0);
  const common = terms.slice(rare.length);
  // All of them, then the rarest half of those, and so on.
  const together: Term[][] = [];
  const fewest = rare.length > 0 ? 2 : 1;
  for (let count = common.length; count >= fewest; count = count > 2 ? Math.ceil(count / 2) : count - 1)
    together.push(common.slice(0, count));
  return {
    sources: [
      ...(rare.length > 0 ? [{ query: rare.map(quoted).join(' | '), limit: CANDIDATES }] : []),
      ...together.map((some) => ({ query: some.map(quoted).join(' & '), limit: COMMON_CANDIDATES })),
    ],
    // BM25's inverse document frequency.
    weights: terms.map((term) => ({
      query: quoted(term),
      weight: Math.log(1 + (Math.max(total - term.passages, 0) + 0.5) / (term.passages + 0.5)),
    })),
  };
}

/**
 * Reciprocal rank fusion's constant. With the usual 60, passages that are middling in both rankings push out the
 * first of one, such as the only row with a part's number.
 */
const DAMPING = 2;

/** Merges rankings, each best first, into one. */
export function fuse<Id>(rankings: Id[][]): { id: Id; score: number }[] {
  const scores = new Map<Id, number>();
  for (const ranking of rankings) {
    ranking.forEach((id, rank) => scores.set(id, (scores.get(id) ?? 0) + DAMPING / (DAMPING + rank)));
  }
  return [...scores]
    .map(([id, sum]) => ({ id, score: sum / rankings.length }))
    .sort((a, b) => b.score - a.score);
}
