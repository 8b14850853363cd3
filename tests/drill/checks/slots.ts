import type { Evidence, ScheduleRecord } from '../evidence';
import { examine, type Finding, groupBy } from './finding';

/** Worked out from the beat, so that a slot which Forge forgot is still looked for. */
function slotsOf({ firstDueAt, everyMs, pausedAt, firings }: ScheduleRecord): number[] {
  const slots = new Set(firings.map(({ dueAt }) => dueAt));
  for (let at = firstDueAt; at < pausedAt; at += everyMs) slots.add(at);
  return [...slots];
}

export function slotsAccountedFor({ schedules, runs }: Evidence): Finding {
  const runsOfSlot = groupBy(runs, ({ name, scheduledAt }) => `${name} ${scheduledAt}`);
  const slots = schedules.flatMap((schedule) => {
    const firings = groupBy(schedule.firings, ({ dueAt }) => dueAt);
    return slotsOf(schedule).map((at) => ({ ...schedule, at, records: firings.of(at) }));
  });
  return examine(slots, function* ({ name, at, records, firstDueAt, everyMs, caughtUpTo }) {
    const label = `${name} at ${new Date(at).toISOString()}`;
    if ((at - firstDueAt) % everyMs !== 0) yield `${label} is off the beat`;
    if (records.length !== 1) return yield `${label} has ${records.length} records`;

    const { status, reason, runId } = records[0]!;
    const started = runsOfSlot.of(`${name} ${at}`);
    if (started.length !== (status === 'started' ? 1 : 0) || (started[0]?.id ?? null) !== runId)
      yield `${label} is ${status}, and has ${started.length} runs`;
    if (status === 'started') return;
    if (!['missed', 'skipped'].includes(status) || !reason)
      yield `${label} is ${status}, which is no recorded miss`;
    else if (caughtUpTo !== null && at <= caughtUpTo) yield `${label} was never caught up`;
  });
}
