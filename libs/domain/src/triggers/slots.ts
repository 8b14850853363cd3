import { tzOffset } from '@date-fns/tz';
import { parseDuration } from '../values/duration';
import { type Cron, parseCron } from './cron';

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;

/** When a schedule fires. It has `cron` or `every`. */
export interface Timing {
  cron?: string;
  every?: string;
  /** Default: UTC. */
  timezone?: string;
}

// A "wall" time is what the zone's clocks show, held as if it were UTC.

function offsetAt(zone: string, instant: number): number {
  return tzOffset(zone, new Date(instant)) * MINUTE_MS;
}

function firesOn({ months, days, weekdays, eitherDay }: Cron, wallDay: number): boolean {
  const date = new Date(wallDay);
  const [byDay, byWeekday] = [days.includes(date.getUTCDate()), weekdays.includes(date.getUTCDay())];
  return months.includes(date.getUTCMonth() + 1) && (eitherDay ? byDay || byWeekday : byDay && byWeekday);
}

interface Slot {
  at: number;
  /** The clocks skipped its time, so it fires as much later as they jumped. */
  moved: boolean;
}

function slotsOn(cron: Cron, zone: string, wallDay: number): Slot[] {
  if (!firesOn(cron, wallDay)) return [];
  const [before, after] = [offsetAt(zone, wallDay - DAY_MS), offsetAt(zone, wallDay + 2 * DAY_MS)];
  const walls = cron.hours.flatMap((hour) =>
    cron.minutes.map((minute) => wallDay + (60 * hour + minute) * MINUTE_MS),
  );
  return walls.flatMap((wall): Slot[] => {
    const offsets =
      before === after ? [before] : [before, after].filter((o) => offsetAt(zone, wall - o) === o);
    const shown = offsets.map((offset) => ({ at: wall - offset, moved: false }));
    if (cron.roundTheClock) return shown;
    return [shown[0] ?? { at: wall - before, moved: true }];
  });
}

function dayOf(time: number): number {
  return Math.floor(time / DAY_MS) * DAY_MS;
}

function* cronSlots(cron: Cron, zone: string, after: number): Generator<number, never> {
  let last = after;
  let held: number[] = [];
  for (let wallDay = dayOf(after) - 2 * DAY_MS; ; wallDay += DAY_MS) {
    // A clock change near midnight can put a slot among the next day's, so each day is merged with the next.
    const next = slotsOn(cron, zone, wallDay).map(({ at }) => at);
    const limit = Math.min(...next);
    const merged = [...held, ...next].sort((a, b) => a - b);
    held = merged.filter((at) => at >= limit);
    for (const at of merged) if (at < limit && at > last) yield (last = at);
  }
}

function* intervalSlots(everyMs: number, anchor: number, after: number): Generator<number, never> {
  for (let count = Math.max(1, Math.floor((after - anchor) / everyMs) + 1); ; count++)
    yield anchor + count * everyMs;
}

/** Every time later than `after` at which it fires, in order and without end. An interval counts from `anchor`. */
export function slotsAfter(
  { cron, every, timezone = 'UTC' }: Timing,
  anchor: Date,
  after: Date,
): Generator<number, never> {
  return cron === undefined
    ? intervalSlots(parseDuration(every ?? ''), anchor.getTime(), after.getTime())
    : cronSlots(parseCron(cron), timezone, after.getTime());
}

export function nextSlots(timing: Timing, anchor: Date, after: Date, count: number): Date[] {
  const slots = slotsAfter(timing, anchor, after);
  return Array.from({ length: count }, () => new Date(slots.next().value));
}

/** What the clocks show at each slot of these years that a clock change moves, or whose day it robs of midnight. */
export function disturbedWallTimes(cron: Cron, zone: string, firstYear: number, years: number): Date[] {
  const walls: Date[] = [];
  for (let wallDay = Date.UTC(firstYear); wallDay < Date.UTC(firstYear + years); wallDay += DAY_MS) {
    const offsets = [offsetAt(zone, wallDay - DAY_MS), offsetAt(zone, wallDay + 2 * DAY_MS)] as const;
    if (offsets[0] >= offsets[1]) continue;
    const hasMidnight = offsets.some((offset) => offsetAt(zone, wallDay - offset) === offset);
    for (const { at, moved } of slotsOn(cron, zone, wallDay))
      if (moved || !hasMidnight) walls.push(new Date(at + offsetAt(zone, at)));
  }
  return walls;
}

/** The slots of these years at a time that the clocks show twice. */
export function slotsAtRepeatedTimes(cron: Cron, zone: string, firstYear: number, years: number): number[] {
  const slots: number[] = [];
  for (let wallDay = Date.UTC(firstYear); wallDay < Date.UTC(firstYear + years); wallDay += DAY_MS) {
    const setBack = offsetAt(zone, wallDay - DAY_MS) - offsetAt(zone, wallDay + 2 * DAY_MS);
    if (setBack <= 0) continue;
    for (const { at } of slotsOn(cron, zone, wallDay))
      if (offsetAt(zone, at - setBack) !== offsetAt(zone, at + setBack)) slots.push(at);
  }
  return slots;
}
