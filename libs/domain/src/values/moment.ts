import { DURATION_PATTERN, parseDuration } from './duration';
import { ValueError } from './value-error';

const DAY_MS = 86_400_000;
const ISO_TIME = /^([1-9]\d{3}-\d\d-\d\d)(?:[T ](\d\d:[\d:.]+)\s*(Z|UTC|[+-]\d\d:?\d\d)?)?$/i;
const SPELT_UNIT = /(?<=\d)\s*(?:(s)ec(?:ond)?|(m)in(?:ute)?|(h)(?:ou)?r|(d)ay|(w)eek)s?/g;

export const MOMENT_HINT = 'Give a time such as 2027-01-31 or 2027-01-31T09:00Z, or an age such as 2h or 7d.';

/** A day lasts from its start to the next day's. For any other time the two are the same. */
interface Moment {
  start: Date;
  end: Date;
}

function momentAt(ms: number, length: number = 0): Moment {
  return { start: new Date(ms), end: new Date(ms + length) };
}

/** In UTC unless it has an offset. Date would read 03/04/2027 one way for everyone, and February 30 as a day in March. */
export function readIsoTime(text: string): Moment | undefined {
  const [, day = '', time, zone = 'Z'] = ISO_TIME.exec(text.trim()) ?? [];
  const ms = Date.parse(`${day}T${time ?? '00:00'}${zone.toUpperCase().replace('UTC', 'Z')}`);
  if (Number.isNaN(ms) || !new Date(day).toISOString().startsWith(day)) return undefined;
  return momentAt(ms, time ? 0 : DAY_MS);
}

/** An ISO time or date, `now`, `today`, `yesterday`, or an age such as `2h` or `3 days ago`. */
export function readMoment(written: string, now: Date): Moment | undefined {
  const text = written.trim().toLowerCase();
  if (text.length > 100) return undefined;
  if (text === 'now') return momentAt(now.getTime());
  const daysAgo = ['today', 'yesterday'].indexOf(text);
  if (daysAgo >= 0) return momentAt((Math.floor(now.getTime() / DAY_MS) - daysAgo) * DAY_MS, DAY_MS);
  // 3M may mean months.
  if (/\d\s*M\b/.test(written)) return undefined;
  const age = text.replace(SPELT_UNIT, '$1$2$3$4$5').replace(/^-|\bago$|(?<=[a-z])\s+|\s+(?=[a-z])/g, '');
  if (!DURATION_PATTERN.test(age)) return readIsoTime(written);
  try {
    return momentAt(now.getTime() - parseDuration(age));
  } catch (error) {
    if (error instanceof ValueError) return undefined;
    throw error;
  }
}
