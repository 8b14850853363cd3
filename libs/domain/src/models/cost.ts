import { ForgeError } from '../errors';
import { LIMITS } from '../limits';

/** Cents for ordinary sums, and two digits that matter for smaller ones. */
export function formatUsd(usd: number): string {
  const digits = usd === 0 || usd >= 0.1 ? { minimumFractionDigits: 2 } : { maximumSignificantDigits: 2 };
  return usd.toLocaleString('en-US', { style: 'currency', currency: 'USD', ...digits });
}

/** Null is a cost that is not known. */
export function formatCost(usd: number | null): string {
  return usd === null ? 'unknown' : formatUsd(usd);
}

export function requireSpendCap(usd: number, field: string): void {
  if (usd > 0 && usd <= LIMITS.spendCapUsd) return;
  const message = `Set a spend cap above $0, and at most ${formatUsd(LIMITS.spendCapUsd)}.`;
  throw new ForgeError('BAD_INPUT', message, { field });
}
