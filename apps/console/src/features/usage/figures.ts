import { formatUsd } from '@forge/domain';

interface Spend {
  costUsd: number;
  unpricedRuns: number;
  unpricedCalls: number;
}

export interface Totals extends Spend {
  runs: number;
  failures: number;
}

// The server has already put each run in its local day, so no zone may shift it again.
const dayFormat = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });

export function formatDay(day: string): string {
  return dayFormat.format(new Date(day));
}

export function isPartial({ unpricedRuns, unpricedCalls }: Spend): boolean {
  return unpricedRuns > 0 || unpricedCalls > 0;
}

export function formatSpend(spend: Spend): string {
  const { costUsd } = spend;
  if (!isPartial(spend)) return formatUsd(costUsd);
  return costUsd > 0 ? `${formatUsd(costUsd)} + unknown` : 'unknown';
}

/** The top of an axis: a round number, at least the largest value, whose half is round too. */
export function axisTop(largest: number, least: number): number {
  const value = Math.max(largest, least);
  const unit = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 4, 6, 8].find((step) => step * unit >= value) ?? 10) * unit;
}
