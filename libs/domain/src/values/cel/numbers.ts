import type { BinaryOperator } from '@marcbachmann/cel-js';
import { type AnyNumber, compareNumbers, ExactNumber, numberOf } from '../exact-number';
import { speltNumeral } from '../json-text';
import { ValueError } from '../value-error';

// Whole numbers are exact at any size that an id could have. Other arithmetic is that of doubles.

const WHOLE = /^-?\d{1,100}$/;

const ON_DOUBLES: Partial<Record<BinaryOperator, (a: number, b: number) => number | boolean>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

const ON_WHOLES: Partial<Record<BinaryOperator, (a: bigint, b: bigint) => bigint | undefined>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => (b !== 0n && a % b === 0n ? a / b : undefined),
  '%': (a, b) => (b === 0n ? undefined : a % b),
};

/** Expressions have one type of number, as JSON does. */
export function toNumber(value: number | bigint): AnyNumber {
  if (!Number.isFinite(Number(value))) throw new ValueError('it divides by zero or overflows');
  return typeof value === 'bigint' ? numberOf(String(value)) : value;
}

export function isWhole(value: AnyNumber): boolean {
  return WHOLE.test(String(value));
}

export function negated({ numeral }: ExactNumber): AnyNumber {
  return numberOf(numeral.startsWith('-') ? numeral.slice(1) : `-${numeral}`);
}

/** Rounded to a whole number by every digit. Undefined for one that is written with an exponent. */
export function wholeOf(
  value: ExactNumber,
  way: 'trunc' | 'floor' | 'ceil' | 'round',
): AnyNumber | undefined {
  const [, whole, fraction = ''] = /^(-?\d{1,100})(?:\.(\d+))?$/.exec(value.numeral) ?? [];
  if (whole === undefined) return undefined;
  const negative = whole.startsWith('-');
  const outwards =
    way === 'round' ? fraction >= '5' : /[1-9]/.test(fraction) && way === (negative ? 'floor' : 'ceil');
  return toNumber(BigInt(whole) + (outwards ? (negative ? -1n : 1n) : 0n));
}

/** Arithmetic or an ordering. Undefined for any other operator. */
export function calculate(op: BinaryOperator, a: AnyNumber, b: AnyNumber): AnyNumber | boolean | undefined {
  const onDoubles = ON_DOUBLES[op];
  const rough = onDoubles?.(Number(a), Number(b));
  const plain = typeof a === 'number' && typeof b === 'number';
  if (typeof rough !== 'number') return plain ? rough : onDoubles?.(compareNumbers(a, b), 0);
  if (plain && Math.max(Math.abs(a), Math.abs(b), Math.abs(rough)) <= Number.MAX_SAFE_INTEGER) return rough;
  const exact = isWhole(a) && isWhole(b) ? ON_WHOLES[op]?.(BigInt(String(a)), BigInt(String(b))) : undefined;
  return toNumber(exact ?? rough);
}

/** An output such as `12.50`, which may be a price or a version. It is a number beside a number, and else its text. */
export class SpeltNumber extends ExactNumber {}

export function asOutput(value: unknown): unknown {
  const numeral = speltNumeral(value);
  return numeral === undefined ? value : new SpeltNumber(numeral);
}

/** A long id is text as much as it is a number, so the functions of text take its digits. */
export function digitsIfExact(value: unknown): unknown {
  return value instanceof ExactNumber ? value.numeral : value;
}
