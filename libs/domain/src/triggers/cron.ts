import { cutText } from '../values/text';
import { ValueError } from '../values/value-error';

/** A crontab expression, with each field's values in order. */
export interface Cron {
  /** Five fields, with numbers for names. */
  text: string;
  minutes: number[];
  hours: number[];
  days: number[];
  months: number[];
  /** 0 is Sunday. */
  weekdays: number[];
  /** A day needs to match only one of `days` and `weekdays`. */
  eitherDay: boolean;
  /** It fires by the clock's rounds and not at set hours, so a clock change is just an hour more or less. */
  roundTheClock: boolean;
}

interface Field {
  noun: string;
  min: number;
  max: number;
  /** From `min` on. */
  names?: string[];
}

const MINUTE: Field = { noun: 'minute', min: 0, max: 59 };
const HOUR: Field = { noun: 'hour', min: 0, max: 23 };
const DAY: Field = { noun: 'day of the month', min: 1, max: 31 };
const MONTH: Field = {
  noun: 'month',
  min: 1,
  max: 12,
  names: 'january february march april may june july august september october november december'.split(' '),
};
const WEEKDAY: Field = {
  noun: 'weekday',
  min: 0,
  max: 7,
  names: 'sunday monday tuesday wednesday thursday friday saturday'.split(' '),
};
const FIELDS = [MINUTE, HOUR, DAY, MONTH, WEEKDAY];

const ALIASES = new Map([
  ['@hourly', '0 * * * *'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@weekly', '0 0 * * 0'],
  ['@monthly', '0 0 1 * *'],
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
]);

const MONTH_LENGTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

function numberOf(word: string, { noun, min, max, names = [] }: Field): number {
  const named = names.findIndex((name) => word.length >= 3 && name.startsWith(word));
  const value = named >= 0 ? min + named : /^\d+$/.test(word) ? Number(word) : NaN;
  if (value >= min && value <= max) return value;
  const dialect = /^(\?|\d*l|l?\d*w|h|\w+#\d)$|[(~]/.test(word)
    ? `. ?, L, W, #, H and ~ belong to other schedulers${word === '?' ? ': write * for any' : ''}`
    : '';
  throw new ValueError(
    `"${cutText(word, 40)}" is not a ${noun} from ${min} to ${max}${dialect}`.replace(/a (?=hour)/, 'an '),
  );
}

/** One item of a field's list: its values, and itself in numbers. */
function readItem(item: string, field: Field): { values: number[]; text: string } {
  const { noun, min, max } = field;
  const [, from = '', to, by] = /^([^-/]+)(?:-([^-/]+))?(?:\/(\d+))?$/.exec(item) ?? [];
  if (from === '' || (from === '*' && to)) {
    throw new ValueError(
      `"${cutText(item, 40)}" is no ${noun}: write *, a value or a range, and after * or a range, /step`,
    );
  }
  const first = from === '*' ? min : numberOf(from, field);
  const end = from === '*' ? max : numberOf(to ?? from, field);
  // As in fri-sun.
  const last = field === WEEKDAY && end === 0 && first > 0 ? 7 : end;
  const step = Number(by ?? 1);
  if (last < first)
    throw new ValueError(`the range ${item} runs backwards: write ${first}-${max},${min}-${last}`);
  if (by && from !== '*' && !to) throw new ValueError(`crontab has no ${item}: write ${first}-${max}/${by}`);
  if (step < 1 || step > max - min + 1) {
    throw new ValueError(
      `the step in ${item} must be from 1 to ${max - min + 1}. For a longer interval, use "every"`,
    );
  }
  const values = Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, n) => first + n * step);
  return {
    values,
    text: (from === '*' ? '*' : to ? `${first}-${last}` : `${first}`) + (by ? `/${step}` : ''),
  };
}

function fieldsOf(expression: string): string[] {
  const written = expression.trim().toLowerCase();
  if (/^(cron_)?tz=/.test(written))
    throw new ValueError('give the time zone as "timezone", and not in the expression');
  if (written.startsWith('@') && !ALIASES.has(written)) {
    throw new ValueError(`write one of ${[...ALIASES.keys()].join(', ')}. For an interval, use "every"`);
  }
  const fields = (ALIASES.get(written) ?? written).split(/\s+/);
  if (fields.length === FIELDS.length) return fields;
  const extra = fields.length > FIELDS.length ? '. Seconds and years are not taken' : '';
  throw new ValueError(`write five fields: minute, hour, day of the month, month and weekday${extra}`);
}

/** Reads crontab's dialect, and throws ValueError for any other. */
export function parseCron(expression: string): Cron {
  const items = fieldsOf(expression).map((text, index) =>
    text.split(',').map((item) => readItem(item, FIELDS[index] ?? MINUTE)),
  );
  const texts = items.map((list) => list.map(({ text }) => text).join(','));
  const [minutes = [], hours = [], days = [], months = [], weekdays = []] = items.map((list, index) => {
    const values = list.flatMap((item) => item.values).map((n) => (FIELDS[index] === WEEKDAY ? n % 7 : n));
    return [...new Set(values)].sort((a, b) => a - b);
  });
  // Crontab goes by a field's first character, so */2 counts as not given.
  const [, anyHour, anyDay, , anyWeekday] = texts.map((text) => text.startsWith('*'));
  const eitherDay = !anyDay && !anyWeekday;
  if (!eitherDay && !months.some((month) => days.some((day) => day <= (MONTH_LENGTHS[month - 1] ?? 0)))) {
    throw new ValueError('this would never fire: those months have no such day');
  }
  const roundTheClock = anyHour === true || hours.length === 24;
  return { text: texts.join(' '), minutes, hours, days, months, weekdays, eitherDay, roundTheClock };
}
