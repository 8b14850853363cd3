import { check } from './checks';
import { groupBy } from './checks/finding';
import type { Evidence, Strike } from './evidence';

const VIOLATIONS_SHOWN = 10;

function tally(names: (string | undefined)[]): Record<string, number> {
  const groups = groupBy(names.filter((name) => name !== undefined).sort(), (name) => name);
  return Object.fromEntries([...groups].map(([name, all]) => [name, all.length]));
}

export function summarize(evidence: Evidence, strikes: Strike[]) {
  const { accepted, runs, modelLog, effects, decisions, retries, schedules, watches } = evidence;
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
      retries: tally(
        retries.map(({ runId, confirmedRefs }) =>
          !runId ? 'left' : confirmedRefs.length > 0 ? 'confirmed' : 'free',
        ),
      ),
      unknownOutcomes: tally(unknown.map(({ status, confirmed }) => (confirmed ? status : 'withdrawn'))),
      slots: tally(schedules.flatMap(({ firings }) => firings.map(({ status }) => status))),
      others: {
        modelRequests: modelLog.length,
        repeatedEffects: effects.length - new Set(effects.map(({ ref }) => ref)).size,
        takeoversFromFrozen: strikes.filter(({ takenOver }) => takenOver).length,
        eventsReceived: watches.reduce((sum, { events }) => sum + events.length, 0),
        resumes: watches.reduce((sum, { connections }) => sum + Math.max(connections - 1, 0), 0),
      },
    },
    checks,
  };
}

export function describeSummary({ counts, checks }: ReturnType<typeof summarize>): string {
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
