import type { ModelDefinition } from '../definitions/kinds';

/** USD per million tokens. */
export type Price = NonNullable<ModelDefinition['price']>;
type Rates = Omit<Price, 'tiers'>;

/** Tokens. */
export interface Usage {
  /** All of the prompt, with what was read from a cache or written to one. */
  input: number;
  output: number;
  cachedInput?: number;
  cacheWrite?: number;
}

/** Those that can hold for a prompt of this length or less, in the order of the lengths. */
function ratesUpTo({ tiers = [], ...base }: Price, input: number): Rates[] {
  return [base, ...tiers.filter(({ above }) => input > above).sort((a, b) => a.above - b.above)];
}

/** In USD. Null when the price is unknown. */
export function costOf(price: Price | null, usage: Usage): number | null {
  const rates = price && ratesUpTo(price, usage.input).at(-1);
  if (!rates) return null;
  const { cachedInput = 0, cacheWrite = 0 } = usage;
  const microUsd =
    Math.max(0, usage.input - cachedInput - cacheWrite) * rates.input +
    cachedInput * (rates.cachedInput ?? rates.input) +
    cacheWrite * (rates.cacheWrite ?? rates.input) +
    usage.output * rates.output;
  return microUsd / 1e6;
}

/** The most that each token can cost in a call whose prompt has at most `inputBound` tokens. */
export function worstRates(price: Price, inputBound: number): Pick<Rates, 'input' | 'output'> {
  const possible = ratesUpTo(price, inputBound);
  return {
    input: Math.max(...possible.flatMap((each) => [each.input, each.cachedInput ?? 0, each.cacheWrite ?? 0])),
    output: Math.max(...possible.map((each) => each.output)),
  };
}

/** The most that a call within these bounds can cost. Null when the price is unknown. */
export function worstCostOf(price: Price | null, bounds: Pick<Usage, 'input' | 'output'>): number | null {
  return costOf(price && worstRates(price, bounds.input), bounds);
}
