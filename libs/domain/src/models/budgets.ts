import { formatUsd } from './cost';

export const BUDGET_PERIODS = ['day', 'month'] as const;
export type BudgetPeriod = (typeof BUDGET_PERIODS)[number];

/** The share of a budget at which its warning is sent. */
export const BUDGET_WARNING = 0.8;

/** A budget in one of its periods. */
export interface BudgetStanding {
  id: string;
  name: string;
  per: BudgetPeriod;
  capUsd: number;
  spentUsd: number;
  /** The worst case of the calls under way. */
  reservedUsd: number;
  resetsAt: Date;
  /** Its warning has been sent in this period. */
  warned: boolean;
}

/** Days and months end at midnight UTC. */
export function nextReset(per: BudgetPeriod, at: Date): Date {
  const [year, month, day] = [at.getUTCFullYear(), at.getUTCMonth(), at.getUTCDate()];
  return new Date(per === 'day' ? Date.UTC(year, month, day + 1) : Date.UTC(year, month + 1, 1));
}

export function isWarningDue({ warned, capUsd }: BudgetStanding, spentUsd: number): boolean {
  // In whole ten-billionths, as the ledger has them, so that exactly 80% counts.
  return !warned && Math.round(spentUsd * 1e10) >= Math.round(capUsd * BUDGET_WARNING * 1e10);
}

export function describeBudget({ name, capUsd, per }: BudgetStanding): string {
  return `The budget ${name} (${formatUsd(capUsd)} a ${per})`;
}

export function describeReset({ resetsAt }: BudgetStanding): string {
  return `It resets on ${resetsAt.toISOString().slice(0, 10)} at 00:00 UTC.`;
}

/** It leaves out what has been spent, which only admins may see. */
export function whyOverBudget(budget: BudgetStanding, leastUsd: number): string {
  const refusal = `${describeBudget(budget)} has no room for the next model call, which can cost up to ${formatUsd(leastUsd)}.`;
  return leastUsd > budget.capUsd
    ? `${refusal} ${describeReset(budget)} Even then the call would not fit, so ask an admin to raise the budget.`
    : `${refusal} ${describeReset(budget)} Try again then, or ask an admin to raise it.`;
}

/** It follows the sentence which says that a reply was cut off. */
export function whyCutByBudget(budget: BudgetStanding, outputTokens: number): string {
  const allowed = `${describeBudget(budget)} allowed it ${outputTokens} tokens, as one reply gets only a share of what is left.`;
  return `${allowed} ${describeReset(budget)} Ask for less, or ask an admin to raise the budget.`;
}

/** `why` is a sentence that begins in lower case. */
export function whyUnenforceable(budget: BudgetStanding, why: string): string {
  return `${describeBudget(budget)} covers this call, and cannot be enforced on it: ${why}`;
}
