import type { FieldChange } from './fields';

export const REPLAY_STATUSES = ['running', 'finished', 'cancelled'] as const;
export type ReplayStatus = (typeof REPLAY_STATUSES)[number];

/** A run is `unknown` if no difference was found, but it could not be followed to its end. */
export const REPLAY_OUTCOMES = ['changed', 'unknown', 'same', 'pending'] as const;
export type ReplayOutcome = (typeof REPLAY_OUTCOMES)[number];

/** In the order that a report lists them. */
export const DIFFERENCE_KINDS = [
  'effect',
  'arguments',
  'approval',
  'status',
  'path',
  'output',
  'noAnswer',
] as const;
export type DifferenceKind = (typeof DIFFERENCE_KINDS)[number];

export interface Difference {
  kind: DifferenceKind;
  /** Follows "3 of 200", as in "would now call billing/refund". It has no value of one run's, so that it can be counted. */
  summary: string;
  /** The agent or workflow that has the step. */
  source: string | null;
  stepId: string | null;
  fields: FieldChange[];
}

export type Finding = Pick<Difference, 'kind' | 'summary'>;

export function byKind(a: Finding, b: Finding): number {
  return DIFFERENCE_KINDS.indexOf(a.kind) - DIFFERENCE_KINDS.indexOf(b.kind);
}

export function replayOutcomeOf(differences: Finding[]): ReplayOutcome {
  if (differences.length === 0) return 'same';
  return differences.every(({ kind }) => kind === 'noAnswer') ? 'unknown' : 'changed';
}

/** Each distinct finding with the number of runs that have it, the weightiest first. */
export function countFindings(runs: Finding[][]): (Finding & { count: number })[] {
  const counted = new Map<string, Finding & { count: number }>();
  for (const findings of runs) {
    for (const { kind, summary } of new Map(findings.map((each) => [each.summary, each])).values())
      counted.set(summary, { kind, summary, count: (counted.get(summary)?.count ?? 0) + 1 });
  }
  return [...counted.values()].sort((a, b) => byKind(a, b) || b.count - a.count);
}

export function nameOfReplayed({
  target,
  version,
  ofDraft,
}: {
  target: string;
  version: number;
  ofDraft: boolean;
}): string {
  return ofDraft ? `The draft of ${target}` : `${target} v${version}`;
}

/** Such as "3 of 200 runs would change." */
export function verdictOfReplay(
  status: ReplayStatus,
  { total, changed, unknown, pending }: Record<'total' | 'changed' | 'unknown' | 'pending', number>,
): string {
  if (total === 0) return 'There is no ended run that you can see, so nothing was compared.';
  const runs = `${total} ${total === 1 ? 'run' : 'runs'}`;
  const found = [
    changed > 0 && `${changed} of ${runs} would change.`,
    unknown > 0 && `${unknown}${changed > 0 ? ' more' : ` of ${runs}`} could not be followed to the end.`,
  ].filter(Boolean);
  const compared = `${total - pending} of ${runs} compared`;
  if (status === 'running') return [`${compared} so far.`, ...found].join(' ');
  if (status === 'cancelled') return [`Cancelled with ${compared}.`, ...found].join(' ');
  return (
    found.join(' ') || (total === 1 ? 'The one run would be the same.' : `All ${runs} would be the same.`)
  );
}

/** A run that could not be followed to its end proves nothing, and nor does a replay of no runs, so neither passes. */
export function hasReplayPassed(
  status: ReplayStatus,
  { same, total }: Record<'same' | 'total', number>,
): boolean {
  return status === 'finished' && total > 0 && same === total;
}
