import { check, type Verdict } from './checks';
import { groupBy } from './checks/finding';
import type { Evidence } from './evidence';

const VIOLATIONS_SHOWN = 10;

function tally(names: (string | undefined)[]): Record<string, number> {
  const groups = groupBy(names.filter((name) => name !== undefined).sort(), (name) => name);
  return Object.fromEntries([...groups].map(([name, all]) => [name, all.length]));
}

export interface Summary {
  passed: boolean;
  counts: Record<string, Record<string, number>>;
  checks: Verdict[];
}

export function summarize(evidence: Evidence): Summary {
  const { accepted, runs, modelLog, effects, decisions, retries, schedules, watches, strikes } = evidence;
  const checks = check(evidence);
  const unknown = decisions.filter(({ kind }) => kind === 'unknownOutcome');
  return {
    passed: checks.every(({ violations }) => violations.length === 0),
    counts: {
      accepted: tally(accepted.map(({ kind }) => kind)),
      runs: tally(runs.map(({ status }) => status)),
      processFaults: tally(strikes.map(({ kind }) => kind)),
      modelFaults: tally(modelLog.map(({ fault }) => fault)),
      lateStatuses: tally(effects.map(({ lateStatus }) => lateStatus?.toString())),
      mishaps: tally(evidence.mishaps),
      effects: tally(effects.map(({ via }) => via)),
      retries: tally(
        retries.map(({ runId, confirmedRefs }) =>
          !runId ? 'left' : confirmedRefs.length > 0 ? 'confirmed' : 'free',
        ),
      ),
      bulkRetries: tally(evidence.bulkRetries.flatMap((each) => each.runs.map(({ state }) => state))),
      unknownOutcomes: tally(unknown.map(({ status, confirmed }) => (confirmed ? status : 'withdrawn'))),
      askedBeforeUndo: tally(
        decisions.map(({ kind, status }) => (kind === 'beforeUndo' ? status : undefined)),
      ),
      slots: tally(schedules.flatMap(({ firings }) => firings.map(({ status }) => status))),
      others: {
        modelRequests: modelLog.length,
        repeatedEffects: effects.length - new Set(effects.map(({ ref }) => ref)).size,
        takeoversFromFrozen: strikes.filter(({ takenOver }) => takenOver).length,
        reconnections: evidence.reconnections.length,
        eventsReceived: watches.reduce((sum, { events }) => sum + events.length, 0),
        resumes: watches.reduce((sum, { connections }) => sum + Math.max(connections - 1, 0), 0),
      },
    },
    checks,
  };
}

/** Each part must pass by itself, so one that found nothing to examine fails the whole. */
export function addUp(parts: (Summary & { seed: number })[]): Summary {
  const counts: Summary['counts'] = {};
  for (const [title, each] of parts.flatMap((part) => Object.entries(part.counts))) {
    const sums = (counts[title] ??= {});
    for (const [name, count] of Object.entries(each)) sums[name] = (sums[name] ?? 0) + count;
  }
  const verdicts = parts.flatMap(({ seed, checks }) =>
    checks.map((verdict) => ({
      ...verdict,
      violations: verdict.violations.map((text) => `Seed ${seed}: ${text}`),
    })),
  );
  const checks = [...groupBy(verdicts, ({ name }) => name).values()].map((all) => ({
    ...all[0]!,
    examined: all.reduce((sum, { examined }) => sum + examined, 0),
    violations: all.flatMap(({ violations }) => violations),
  }));
  return { passed: parts.length > 0 && parts.every(({ passed }) => passed), counts, checks };
}

export function describeSummary({ counts, checks }: Summary): string {
  const figures = Object.entries(counts).map(([title, parts]) => {
    const each = Object.entries(parts).map(([name, count]) => `${name} ${count}`);
    return `${title.padEnd(16)} ${each.join(', ') || 'none'}`;
  });
  const verdicts = checks.flatMap(({ claim, examined, things, violations }) => [
    `${violations.length === 0 ? 'ok    ' : 'FAILED'} ${claim} (${examined} ${things})`,
    ...violations.slice(0, VIOLATIONS_SHOWN).map((violation) => `         ${violation}`),
    ...(violations.length > VIOLATIONS_SHOWN ? [`         ${violations.length} in all`] : []),
  ]);
  return [...figures, '', ...verdicts].join('\n');
}
