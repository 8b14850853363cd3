import {
  canonicalZone,
  type Cron,
  disturbedWallTimes,
  parseCron,
  parseDuration,
  slotsAtRepeatedTimes,
  type Timing,
} from '@forge/domain';
import { type CalendarSpec, DAYS_OF_WEEK, MONTHS, type ScheduleSpec } from '@temporalio/client';

/** How far ahead slots around clock changes are listed. The sweep writes the spec anew each year. */
const YEARS_AHEAD = 3;

/** An interval this long stands for one instant, whatever the zone. */
const ONCE_MS = 20 * 365 * 86_400_000;

function named<T>(names: readonly T[], indexes: number[]): T[] {
  return names.filter((_, index) => indexes.includes(index));
}

/** In one of Temporal's calendars both kinds of day must match, so crontab's "either" takes two. */
function calendarsOf({ minutes, hours, days, months, weekdays, eitherDay }: Cron): CalendarSpec[] {
  const times = {
    minute: minutes,
    hour: hours,
    month: named(
      MONTHS,
      months.map((month) => month - 1),
    ),
  };
  const [byDay, byWeekday] = [{ dayOfMonth: days }, { dayOfWeek: named(DAYS_OF_WEEK, weekdays) }];
  return eitherDay
    ? [
        { ...times, ...byDay },
        { ...times, ...byWeekday },
      ]
    : [{ ...times, ...byDay, ...byWeekday }];
}

/**
 * Temporal never fires at a time that the clocks skip, and passes over a weekday whose midnight they skip, as in
 * Santiago. Those slots are listed by date.
 */
function datedCalendars(cron: Cron, zone: string, year: number): CalendarSpec[] {
  const byHour = new Map<string, CalendarSpec & { minute: number[] }>();
  for (const wall of disturbedWallTimes(cron, zone, year, YEARS_AHEAD)) {
    const key = wall.toISOString().slice(0, 13);
    const calendar = byHour.get(key) ?? {
      year: wall.getUTCFullYear(),
      month: MONTHS[wall.getUTCMonth()],
      dayOfMonth: wall.getUTCDate(),
      hour: wall.getUTCHours(),
      minute: [],
    };
    calendar.minute.push(wall.getUTCMinutes());
    byHour.set(key, calendar);
  }
  return [...byHour.values()];
}

/**
 * Has Temporal fire at every slot. It may also fire within an hour of the clocks going back, and such a
 * firing finds no slot due.
 */
export function temporalSpecOf(
  { cron, every = '', timezone = 'UTC' }: Timing,
  anchor: Date,
  year: number,
): ScheduleSpec {
  if (cron === undefined) {
    const everyMs = parseDuration(every);
    return { intervals: [{ every: everyMs, offset: anchor.getTime() % everyMs }] };
  }
  const read = parseCron(cron);
  return {
    calendars: [...calendarsOf(read), ...datedCalendars(read, timezone, year)],
    // East of Greenwich, Temporal's calendars pass over the first of two times that look the same.
    intervals: slotsAtRepeatedTimes(read, timezone, year, YEARS_AHEAD).map((at) => ({
      every: ONCE_MS,
      offset: at % ONCE_MS,
    })),
    timezone: canonicalZone(timezone),
  };
}
