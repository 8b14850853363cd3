import { distance } from 'fastest-levenshtein';

const LONGEST_NAME = 200;

function simplify(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, '');
}

/** Two letters typed in the wrong order are one slip, though they take two edits. */
function slips(typed: string, meant: string): number {
  const edits = distance(typed, meant);
  return edits === 2 && [...typed].sort().join() === [...meant].sort().join() ? 1 : edits;
}

/** The candidate that `word` is most likely a slip for. */
export function closest<T extends string>(word: string, candidates: Iterable<T>): T | undefined {
  if (word.length > LONGEST_NAME) return undefined;
  const typed = simplify(word);
  let best: T | undefined;
  let bestDistance = (typed.length < 3 ? 1 : Math.max(2, Math.floor(typed.length / 3))) + 1;
  for (const candidate of candidates) {
    const edits = slips(typed, simplify(candidate));
    if (edits < bestDistance && edits < typed.length) [best, bestDistance] = [candidate, edits];
  }
  return best;
}

/** A sentence to append to a message, or nothing when no candidate is close. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const match = closest(word, candidates);
  return match === undefined ? '' : `. Did you mean "${match}"?`;
}
