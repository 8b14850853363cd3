import { TZDate, tzOffset } from '@date-fns/tz';
import type { BinaryOperator } from '@marcbachmann/cel-js';
import { Duration } from '@marcbachmann/cel-js/evaluator';
import { format } from 'date-fns/format';
import { cutText } from '../text';
import { ValueError } from '../value-error';
import type { Meter } from './meter';
import type { Overload } from './overload';

// The library reads times in the machine's own zone, takes 30 February for 2 March, and gets negative durations wrong.

const DAY_MS = 86_400_000;
const NANOS = 1_000_000_000n;
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(?:(:\d\d)(\.\d{1,12})?)?(Z|[+-]\d\d(?::?\d\d)?)$/i;
const WALL_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?))?$/;

function minutesOfOffset(offset: string): number {
  const [, sign, hours, minutes = 0] = /^([+-]?)([01]\d|2[0-3])(?::?([0-5]\d))?$/.exec(offset) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

/** RFC 3339, or the date of an HTTP header. */
export function readTimestamp(text: string): Date {
  if (text.endsWith(' GMT') && new Date(text).toUTCString() === text) return new Date(text);
  const [, day, time, seconds = ':00', fraction = '.', zone = ''] = TIMESTAMP.exec(text) ?? [];
  const written = `${day}T${time}${seconds}${fraction.padEnd(4, '0').slice(0, 4)}Z`;
  const offset = /^z$/i.test(zone) ? 0 : minutesOfOffset(zone);
  if (new Date(written).toJSON() === written && !Number.isNaN(offset))
    return new Date(Date.parse(written) - offset * 60_000);
  throw new ValueError(
    `${cutText(JSON.stringify(text), 100)} is not a real date and time with its zone, such as "2027-03-14T09:30:00Z"`,
  );
}

/** A date whose UTC fields are what a clock in the zone shows. */
function clockIn(zone: string, time: Date): Date {
  const minutes = /^[+\-\d]/.test(zone) ? minutesOfOffset(zone) : tzOffset(zone, time);
  if (Number.isNaN(minutes)) throw new ValueError(`${cutText(JSON.stringify(zone), 100)} is not a time zone`);
  return new Date(time.getTime() + Math.round(minutes * 60_000));
}

/** A time that the zone's clocks show twice is the first. One that they skip is as much later as they jumped. */
function readWallTime(text: string, zone: string): Date {
  const [, day, time = '00:00'] = WALL_TIME.exec(text) ?? [];
  if (!day) return readTimestamp(text);
  const wall = readTimestamp(`${day}T${time}Z`).getTime();
  const offsetAt = (instant: number): number => clockIn(zone, new Date(instant)).getTime() - instant;
  const [before, after] = [offsetAt(wall - DAY_MS), offsetAt(wall + DAY_MS)];
  return new Date(wall - ([before, after].find((offset) => offsetAt(wall - offset) === offset) ?? before));
}

/** The pattern has Unicode's date fields, as in `yyyy-MM-dd HH:mm`. */
export function formatTime([given, pattern, zone = 'UTC']: unknown[], meter: Meter): string {
  const time = typeof given === 'string' ? readTimestamp(given) : given;
  if (!(time instanceof Date) || typeof pattern !== 'string' || typeof zone !== 'string')
    throw new ValueError('formatTime takes a timestamp, a pattern and a time zone');
  // These mean the week's year and the day of the year, or nothing, and are nearly always another library's habit.
  if (/[YD%]|2006/.test(pattern.replace(/'[^']*'/g, '')))
    throw new ValueError(
      'write the pattern as in "yyyy-MM-dd HH:mm:ss", with the year and the day in small letters',
    );
  meter.charge(500 + 50 * pattern.length);
  // Refuses a zone that does not exist.
  clockIn(zone, time);
  return format(new TZDate(time.getTime(), zone), pattern);
}

function getter(read: (clock: Date) => number): Overload {
  return ([time, zone, ...more], meter) => {
    if (!(time instanceof Date) || more.length > 0) return undefined;
    if (zone === undefined) return read(time);
    meter.charge(50);
    return typeof zone === 'string' ? read(clockIn(zone, time)) : undefined;
  };
}

export function nanosOf({ seconds, nanos }: Duration): bigint {
  return seconds * NANOS + BigInt(nanos);
}

function durationOf(nanos: bigint): Duration {
  return new Duration(nanos / NANOS, Number(nanos % NANOS));
}

/** As CEL writes a timestamp or a duration. Undefined for any other value. */
export function textOfTime(value: unknown): string | undefined {
  if (value instanceof Date) return value.toISOString().replace('.000Z', 'Z');
  if (!(value instanceof Duration)) return undefined;
  const nanos = nanosOf(value);
  return nanos < 0n ? `-${durationOf(-nanos).toString()}` : value.toString();
}

/** Undefined unless the result is a duration. */
export function calculateDuration(op: BinaryOperator, a: unknown, b: unknown): Duration | undefined {
  if (op === '-' && a instanceof Date && b instanceof Date)
    return durationOf(BigInt(a.getTime() - b.getTime()) * 1_000_000n);
  if (!(a instanceof Duration && b instanceof Duration) || (op !== '+' && op !== '-')) return undefined;
  return durationOf(op === '+' ? nanosOf(a) + nanosOf(b) : nanosOf(a) - nanosOf(b));
}

export const TIME_OVERLOADS: Record<string, Overload> = {
  timestamp([value, zone, ...more], meter) {
    if (typeof value === 'string' && typeof zone === 'string' && more.length === 0) {
      meter.charge(200);
      return readWallTime(value, zone);
    }
    if (zone !== undefined) return undefined;
    return typeof value === 'string' ? readTimestamp(value) : value instanceof Date ? value : undefined;
  },
  getFullYear: getter((clock) => clock.getUTCFullYear()),
  getMonth: getter((clock) => clock.getUTCMonth()),
  getDate: getter((clock) => clock.getUTCDate()),
  getDayOfMonth: getter((clock) => clock.getUTCDate() - 1),
  getDayOfWeek: getter((clock) => clock.getUTCDay()),
  getDayOfYear: getter((clock) => (clock.getTime() - new Date(clock).setUTCMonth(0, 1)) / DAY_MS),
  getHours: getter((clock) => clock.getUTCHours()),
  getMinutes: getter((clock) => clock.getUTCMinutes()),
  getSeconds: getter((clock) => clock.getUTCSeconds()),
  getMilliseconds: getter((clock) => clock.getUTCMilliseconds()),
};
