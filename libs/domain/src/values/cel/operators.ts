import type { BinaryOperator } from '@marcbachmann/cel-js';
import { compareNumbers, ExactNumber, isNumber } from '../exact-number';
import { childOf } from '../json';
import { applyStandard } from './functions';
import { isMap, type Meter } from './meter';
import { calculate, digitsIfExact } from './numbers';
import { calculateDuration } from './time';

/** Values of different types are unequal. What is not there yet (undefined) equals both null and "". */
function equal(a: unknown, b: unknown, meter: Meter): boolean {
  meter.charge(1);
  if (a === undefined || b === undefined) return (a ?? b ?? '') === '';
  if (a instanceof ExactNumber || b instanceof ExactNumber) {
    for (const side of [a, b]) meter.chargeFor(side);
    return isNumber(a) && isNumber(b) ? compareNumbers(a, b) === 0 : digitsIfExact(a) === digitsIfExact(b);
  }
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
      const isKey = typeof left === 'string' || isNumber(left) || typeof left === 'boolean';
      return isKey && childOf(right, String(left)) !== undefined;
    }
    if (right === undefined) return false;
  }
  if (op === '+' && Array.isArray(left) && Array.isArray(right)) {
    meter.charge(left.length + right.length);
    return left.concat(right);
  }
  if (left instanceof ExactNumber) meter.chargeFor(left);
  if (right instanceof ExactNumber) meter.chargeFor(right);
  const result =
    isNumber(left) && isNumber(right) ? calculate(op, left, right) : calculateDuration(op, left, right);
  return result ?? applyStandard(`a0 ${op} a1`, [left, right].map(emptyIfAbsent).map(digitsIfExact), meter);
}

export function emptyIfAbsent(value: unknown): unknown {
  return value === undefined ? '' : value;
}
