import { ForgeError } from '../errors';

export interface Usage {
  input: number;
  output: number;
}

/** In USD, from a price per million tokens. Null when the price is unknown. */
export function costOf(price: Usage | null, usage: Usage): number | null {
  return price && (usage.input * price.input + usage.output * price.output) / 1e6;
}

/** Cents for ordinary sums, and two digits that matter for smaller ones. */
export function formatUsd(usd: number): string {
  const digits = usd === 0 || usd >= 0.1 ? { minimumFractionDigits: 2 } : { maximumSignificantDigits: 2 };
  return usd.toLocaleString('en-US', { style: 'currency', currency: 'USD', ...digits });
}

const LARGEST_CAP_USD = 1_000_000;

export function requireSpendCap(usd: number, field: string): void {
  if (usd > 0 && usd <= LARGEST_CAP_USD) return;
  const message = `Set a spend cap above $0, and at most ${formatUsd(LARGEST_CAP_USD)}.`;
  throw new ForgeError('BAD_INPUT', message, { field });
}
