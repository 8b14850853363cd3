import { Duration } from '@marcbachmann/cel-js/evaluator';
import { compareNumbers, ExactNumber, isNumber } from '../exact-number';
import { canonicalJson, describeType, type Json } from '../json';
import { ValueError } from '../value-error';
import type { Meter } from './meter';
import type { Helper } from './overload';
import { toBoundedJson } from './results';
import { nanosOf } from './time';

/** The output of a step that has not run counts as an empty list, as it does in a loop. */
function listIn(name: string, value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  if (value === '') return [];
  throw new ValueError(`${name} takes a list, not ${describeType(value)}`);
}

/** By code point, where JavaScript's `<` would put an emoji before some letters. */
function compareTexts(a: string, b: string, meter: Meter): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  meter.charge(at / 20);
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

function compare(a: unknown, b: unknown, meter: Meter): number {
  meter.charge(1);
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  if (typeof a === 'string' && typeof b === 'string') return compareTexts(a, b, meter);
  if (isNumber(a) && isNumber(b)) {
    meter.charge(10 + (String(a).length + String(b).length) / 5);
    return compareNumbers(a, b);
  }
  const areAlike = a instanceof Date ? b instanceof Date : typeof a === 'boolean' && typeof b === 'boolean';
  if (areAlike) return Number(a) - Number(b);
  if (a instanceof Duration && b instanceof Duration) return Number(nanosOf(a) - nanosOf(b));
  const advice = describeType(a) === describeType(b) ? ': use sortBy' : '';
  throw new ValueError(`${describeType(b)} and ${describeType(a)} cannot be put in order${advice}`);
}

/** Items with equal keys keep their order. */
export function sortByKeys(items: unknown[], keys: unknown[], meter: Meter): unknown[] {
  // So that a list of one fails as a longer one would.
  if (keys.length > 0) compare(keys[0], keys[0], meter);
  return [...items.keys()].sort((a, b) => compare(keys[a], keys[b], meter)).map((index) => items[index]);
}

function flatten(list: unknown[], depth: number, meter: Meter, into: unknown[] = []): unknown[] {
  meter.charge(list.length);
  for (const item of list) {
    if (depth > 0 && Array.isArray(item)) flatten(item, depth - 1, meter, into);
    else into.push(item);
  }
  return into;
}

const isCount = (value: unknown): value is number => Number.isInteger(value) && Number(value) >= 0;

export const LIST_FUNCTIONS: Record<string, Helper> = {
  sort([given, ...more], meter) {
    if (more.length > 0) throw new ValueError('sort takes no argument: write sortBy(x, x.field)');
    const list = listIn('sort', given);
    return sortByKeys(list, list, meter);
  },
  reverse: ([given]) => listIn('reverse', given).toReversed(),
  distinct([given, ...more], meter) {
    if (more.length > 0) throw new ValueError('distinct takes no argument: it compares whole items');
    const list = listIn('distinct', given);
    const values = toBoundedJson(list, meter) as Json[];
    const seen = new Set<string>();
    return list.filter((item, index) => {
      const value = item instanceof ExactNumber ? item : (values[index] ?? null);
      const key = canonicalJson(value);
      meter.charge(2 + key.length / 10);
      return !seen.has(key) && seen.add(key);
    });
  },
  flatten([given, depth = 1], meter) {
    if (!isCount(depth)) throw new ValueError('the depth of flatten is a whole number, from 0');
    return flatten(listIn('flatten', given), depth, meter);
  },
  slice([given, start, end]) {
    const list = listIn('slice', given);
    if (!isCount(start) || !isCount(end) || end < start)
      throw new ValueError('slice takes a start and an end that is not before it, both from 0');
    if (end > list.length)
      throw new ValueError(
        `${end} is past the end of a list of ${list.length}: write min(${end}, size(LIST))`,
      );
    return list.slice(start, end);
  },
};
