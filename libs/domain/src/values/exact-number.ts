import { rawNumeral } from './raw-json';

const NUMERAL = /^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;

/** A number in JSON that a JavaScript number would change, such as a 64-bit id. It keeps its digits. */
export class ExactNumber {
  constructor(readonly numeral: string) {}

  toString(): string {
    return this.numeral;
  }

  toJSON(): unknown {
    return rawNumeral(this.numeral);
  }
}

export type AnyNumber = number | ExactNumber;

export function isNumber(value: unknown): value is AnyNumber {
  return typeof value === 'number' || value instanceof ExactNumber;
}

/** Whether JSON would take this for a number. */
export function isNumeral(text: string): boolean {
  return NUMERAL.test(text);
}

/** The value is `sign` × 0.`digits` × 10 ^ `exponent`. */
function partsOf(numeral: string): { sign: number; digits: string; exponent: number } {
  const [, minus, whole = '', fraction = '', power = '0'] = NUMERAL.exec(numeral) ?? [];
  const all = whole + fraction;
  const first = all.search(/[1-9]/);
  if (first < 0) return { sign: 0, digits: '', exponent: 0 };
  let end = all.length;
  while (all[end - 1] === '0') end--;
  return {
    sign: minus ? -1 : 1,
    digits: all.slice(first, end),
    exponent: whole.length - first + Number(power),
  };
}

/** Negative, zero or positive, by every digit. */
export function compareNumbers(left: AnyNumber | string, right: AnyNumber | string): number {
  const [a, b] = [partsOf(String(left)), partsOf(String(right))];
  if (a.sign !== b.sign) return a.sign - b.sign;
  if (a.exponent !== b.exponent) return a.sign * (a.exponent - b.exponent);
  return a.digits === b.digits ? 0 : a.digits < b.digits ? -a.sign : a.sign;
}

/** Whether a JavaScript number would write this numeral back with another value, or a whole number with an exponent. */
export function isLossyNumber(numeral: string): boolean {
  const value = Number(numeral);
  if (String(value) === numeral || !isNumeral(numeral)) return false;
  return !Number.isFinite(value) || /^-?\d{22,}$/.test(numeral) || compareNumbers(numeral, value) !== 0;
}

export function numberOf(numeral: string): AnyNumber {
  return isLossyNumber(numeral) ? new ExactNumber(numeral) : Number(numeral);
}

/** What a person typed, which may have a plus or leave out a zero, as in `+.5`. */
export function readNumber(typed: string): AnyNumber | undefined {
  const [, sign, whole, fraction, power = ''] =
    /^([+-]?)(\d*)(?:\.(\d*))?(e[+-]?\d+)?$/i.exec(typed.trim()) ?? [];
  if (!whole && !fraction) return undefined;
  const digits = (whole?.replace(/^0+/, '') || '0') + (fraction ? `.${fraction}` : '');
  return numberOf((sign === '-' ? '-' : '') + digits + power);
}
