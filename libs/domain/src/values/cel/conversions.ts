import { decodeText } from '../decode';
import { ExactNumber, readNumber } from '../exact-number';
import { parseJsonText } from '../json-text';
import { cutText } from '../text';
import { ValueError } from '../value-error';
import { wholeOf } from './numbers';
import type { Overload } from './overload';
import { textOfTime } from './time';

function ofOne(convert: (value: unknown) => unknown): Overload {
  return (args) => (args.length === 1 ? convert(args[0]) : undefined);
}

function refuse(text: string, what: string): never {
  throw new ValueError(`${cutText(JSON.stringify(text), 100)} is not ${what}`);
}

const int = ofOne((value) => {
  if (value instanceof Date) return Math.floor(value.getTime() / 1000);
  if (value instanceof ExactNumber) return wholeOf(value, 'trunc') ?? Math.trunc(Number(value));
  if (typeof value === 'number') return Math.trunc(value) + 0;
  if (typeof value !== 'string') return undefined;
  return /^[+-]?\d+$/.test(value) ? readNumber(value) : refuse(value, 'a whole number');
});

export const CONVERSION_OVERLOADS: Record<string, Overload> = {
  int,
  uint(args, meter) {
    const whole = int(args, meter);
    return Number(whole) < 0 ? refuse(String(whole), 'an unsigned number') : whole;
  },
  double: ofOne((value) => {
    if (value instanceof ExactNumber) return Number(value);
    return typeof value === 'string' ? Number(readNumber(value) ?? refuse(value, 'a number')) : undefined;
  }),
  string: ofOne((value) => (value instanceof Uint8Array ? decodeText(value) : textOfTime(value))),
  json: ofOne((value) => {
    if (!(value instanceof Uint8Array)) return undefined;
    const text = decodeText(value);
    const parsed = parseJsonText(text);
    return parsed === undefined ? refuse(text, 'JSON') : parsed;
  }),
};
