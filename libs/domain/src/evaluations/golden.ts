import { costOf, type Price, worstCostOf } from '../models/price';
import { formatUsd } from '../models/cost';
import type { GoldenGenerationStatus } from '../knowledge/names';
import type { Chunk } from '../knowledge/chunks';
import { searchable } from '../knowledge/searchable';
import type { ModelSpec } from '../models/spec';

/** Questions that share this much of their words ask the same. */
const SAME = 0.75;
/** The output limit of each call. It leaves room for a model that thinks first. */
export const GOLDEN_OUTPUT_TOKENS = 1500;

const segmenter = (): Intl.Segmenter => new Intl.Segmenter(undefined, { granularity: 'word' });

function wordsOf(text: string, by: Intl.Segmenter): Set<string> {
  const parts = [...by.segment(text.normalize('NFKC').toLowerCase())];
  return new Set(parts.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment));
}

/** Two that differ in a number ask different things, however alike they are. */
export function isNearDuplicate(question: string, others: string[]): boolean {
  const by = segmenter();
  const own = wordsOf(question, by);
  return others.some((other) => {
    const theirs = wordsOf(other, by);
    const all = [...new Set([...own, ...theirs])];
    const differing = all.filter((word) => own.has(word) !== theirs.has(word));
    return differing.length <= (1 - SAME) * all.length && !differing.some((word) => /\d/.test(word));
  });
}

/** Finds the chunk that now holds most of an earlier passage, and above all the words of its item's answer. */
export function closestChunk(chunks: Chunk[]): (passage: string, answer: string) => Chunk | undefined {
  const words = (text: string): Set<string> =>
    new Set(
      searchable(text)
        .toLowerCase()
        .match(/[\p{L}\p{N}]+/gu),
    );
  const holders = new Map<string, Chunk[]>();
  for (const chunk of chunks)
    for (const word of words(chunk.text)) {
      if (!holders.has(word)) holders.set(word, []);
      holders.get(word)?.push(chunk);
    }
  return (passage, answer) => {
    const [own, answering] = [words(passage), words(answer)];
    const scores = new Map<Chunk, number>();
    for (const word of own) {
      const found = holders.get(word) ?? [];
      const weight = (answering.has(word) ? own.size : 1) / found.length;
      for (const chunk of found) scores.set(chunk, (scores.get(chunk) ?? 0) + weight);
    }
    return [...scores].sort((a, b) => b[1] - a[1])[0]?.[0];
  };
}

/** What an item usually takes, beyond its passage: instructions, a question, an answer and a verdict. */
const USUAL = { writer: { input: 200, output: 110 }, checker: { input: 280, output: 50 } };
/** Candidates for each item that is kept. */
const TRIES_PER_ITEM = 1.2;

/** In USD. Null if either model has no price. */
export function estimateGoldenUsd(
  items: number,
  passageChars: number,
  prices: Record<'writer' | 'checker', Price | null>,
): number | null {
  const [writing = null, checking = null] = (['writer', 'checker'] as const).map((role) =>
    costOf(prices[role], { ...USUAL[role], input: USUAL[role].input + passageChars / 4 }),
  );
  return writing === null || checking === null ? null : items * TRIES_PER_ITEM * (writing + checking);
}

/** What a call carries beside its passage: the writer's at the least, and the checker's with a long question and answer. */
const PROMPT_BYTES = { least: 600, most: 2000 };

type PricedModel = Pick<ModelSpec, 'price' | 'maxOutputTokens'>;

function worstCallUsd({ price, maxOutputTokens }: PricedModel, inputBytes: number): number {
  const output = Math.min(GOLDEN_OUTPUT_TOKENS, maxOutputTokens ?? Infinity);
  return worstCostOf(price, { input: inputBytes, output }) ?? 0;
}

/** To the digits that `formatUsd` shows, so that the sum as shown is enough. */
function roundUp(usd: number): number {
  if (usd === 0) return 0;
  const unit = usd >= 0.1 ? 0.01 : 10 ** (Math.floor(Math.log10(usd)) - 1);
  return Number((Math.ceil(usd / unit) * unit).toPrecision(12));
}

export interface GoldenCaps {
  /** Under this, not even its first call is made. */
  firstCallUsd: number;
  /** The smallest cap under which it can be expected to finish. */
  leastCapUsd: number;
}

/** A call is made only while its worst case fits under the cap, so a cap must hold the estimate and one such call. */
export function goldenCaps(
  estimateUsd: number,
  passageBytes: Record<'shortest' | 'longest', number>,
  { writer, checker }: Record<'writer' | 'checker', PricedModel>,
): GoldenCaps {
  const dearest = Math.max(
    ...[writer, checker].map((model) => worstCallUsd(model, passageBytes.longest + PROMPT_BYTES.most)),
  );
  return {
    firstCallUsd: worstCallUsd(writer, passageBytes.shortest + PROMPT_BYTES.least),
    leastCapUsd: roundUp(estimateUsd + dearest),
  };
}

/** Undefined if the cap is enough. */
export function whyCapIsShort(capUsd: number, leastCapUsd: number): string | undefined {
  if (capUsd >= leastCapUsd) return undefined;
  return `Set a cap of at least ${formatUsd(leastCapUsd)}, or it may stop early: a call is made only while the most that it could cost still fits.`;
}

interface GenerationProgress {
  status: GoldenGenerationStatus;
  wanted: number;
  kept: number;
  dropped: number;
  error: string | null;
  spend: { capUsd: number | null; costUsd: number | null };
}

const HOW_IT_STANDS: Record<GoldenGenerationStatus, string> = {
  running: 'Writing, and so far has',
  finished: 'Finished with',
  capped: 'Stopped at the cap with',
  exhausted: 'Ran out of passages to try, with',
  failed: 'Failed after',
  cancelled: 'Cancelled after',
};

/** How far it got, and what it spent. */
export function describeGeneration({
  status,
  wanted,
  kept,
  dropped,
  error,
  spend,
}: GenerationProgress): string {
  return [
    `${HOW_IT_STANDS[status]} ${kept} of ${wanted} items.`,
    dropped > 0 && `Dropped ${dropped} as repeated or unsupported.`,
    `Spent ${formatUsd(spend.costUsd ?? 0)} of ${formatUsd(spend.capUsd ?? 0)}.`,
    error,
  ]
    .filter(Boolean)
    .join(' ');
}
