import type { BinaryOperator } from '@marcbachmann/cel-js';
import { childOf } from '../json';
import { applyStandard, isMap, type Meter } from './functions';

const onNumbers: Partial<Record<BinaryOperator, (a: number, b: number) => number | boolean>> = {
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

/** Values of different types are unequal. What is not there yet (undefined) equals both null and "". */
function equal(a: unknown, b: unknown, meter: Meter): boolean {
  meter.charge(1);
  if (a === undefined || b === undefined) return (a ?? b ?? '') === '';
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) {
    if (typeof b === 'string' && typeof a === 'string' && a.length === b.length) meter.chargeFor(a);
    return a === b;
  }
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => equal(item, b[index], meter));
  }
  if (isMap(a) && isMap(b)) {
    const [keys, others] = [Object.keys(a), Object.keys(b)];
    meter.charge(keys.length + others.length);
    return (
      keys.length === others.length && keys.every((k) => Object.hasOwn(b, k) && equal(a[k], b[k], meter))
    );
  }
  if ([a, b].some((side) => Array.isArray(side) || isMap(side))) return false;
  return applyStandard('a0 == a1', [a, b], meter) === true;
}

export function applyOperator(op: BinaryOperator, left: unknown, right: unknown, meter: Meter): unknown {
  if (op === '==') return equal(left, right, meter);
  if (op === '!=') return !equal(left, right, meter);
  if (op === 'in') {
    if (Array.isArray(right)) return right.some((item) => equal(left, item, meter));
    if (isMap(right)) {
      const isKey = typeof left === 'string' || typeof left === 'number' || typeof left === 'boolean';
      return isKey && childOf(right, String(left)) !== undefined;
    }
    if (right === undefined) return false;
  }
  if (op === '+' && Array.isArray(left) && Array.isArray(right)) {
    meter.charge(left.length + right.length);
    return left.concat(right);
  }
  const arithmetic = onNumbers[op];
  if (arithmetic && typeof left === 'number' && typeof right === 'number') return arithmetic(left, right);
  return applyStandard(`a0 ${op} a1`, [left, right].map(emptyIfAbsent), meter);
}

export function emptyIfAbsent(value: unknown): unknown {
  return value === undefined ? '' : value;
}
