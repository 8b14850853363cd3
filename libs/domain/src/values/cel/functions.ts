import { EvaluationError, Optional, type ParseResult, TypeError as CelTypeError } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../limits';
import { type AnyNumber, compareNumbers, ExactNumber, isNumber, numberOf } from '../exact-number';
import { describeType } from '../json';
import { tooLarge } from '../text';
import { ValueError } from '../value-error';
import { CONVERSION_OVERLOADS } from './conversions';
import { ENCODING_FUNCTIONS } from './encodings';
import { LIST_FUNCTIONS } from './lists';
import { isMap, type Meter } from './meter';
import { calculate, digitsIfExact, isWhole, negated, SpeltNumber, wholeOf } from './numbers';
import type { Helper } from './overload';
import { cel } from './syntax';
import { TEXT_FUNCTIONS, TEXT_OVERLOADS } from './text';
import { formatTime, TIME_OVERLOADS } from './time';

function numbersOf(name: string, args: unknown[], meter: Meter): AnyNumber[] {
  const values: unknown[] = args.length === 1 && Array.isArray(args[0]) ? args[0] : args;
  meter.charge(values.length);
  return values.map((value) => {
    if (!isNumber(value)) throw new ValueError(`${name} takes numbers, not ${describeType(value)}`);
    meter.chargeFor(value);
    return value instanceof SpeltNumber ? numberOf(value.numeral) : value;
  });
}

function extreme(name: 'min' | 'max', args: unknown[], meter: Meter): AnyNumber {
  const numbers = numbersOf(name, args, meter);
  if (numbers.length === 0) throw new ValueError(`an empty list has no ${name}`);
  return numbers.reduce((a, b) => (calculate(name === 'min' ? '<' : '>', b, a) ? b : a));
}

/** Halves go away from zero, as written in decimal: 1.005 rounds to 1.01. */
function round([given = NaN, places = 0]: AnyNumber[]): AnyNumber {
  const isExact = given instanceof ExactNumber && (places === 0 || (isWhole(given) && Number(places) > 0));
  if (isExact) return wholeOf(given, 'round') ?? Math.round(Number(given));
  const value = Number(given);
  const scale = 10 ** Number(places);
  const scaled = Math.abs(value) * scale;
  return (Math.sign(value) * Math.round(scaled < 1e14 ? Number(scaled.toPrecision(15)) : scaled)) / scale;
}

function unary(name: 'abs' | 'floor' | 'ceil'): Helper {
  return (args, meter) => {
    const [value = NaN] = numbersOf(name, args, meter);
    if (typeof value === 'number') return Math[name](value);
    if (name === 'abs') return compareNumbers(value, 0) < 0 ? negated(value) : value;
    return wholeOf(value, name) ?? Math[name](Number(value));
  };
}

/** Functions added to CEL's own, or replacing them. A method's receiver is the first argument. */
export const helpers = new Map<string, Helper>(
  Object.entries({
    ...LIST_FUNCTIONS,
    sum: (args, meter) =>
      numbersOf('sum', args, meter).reduce((a, b) => calculate('+', a, b) as AnyNumber, 0),
    min: (args, meter) => extreme('min', args, meter),
    max: (args, meter) => extreme('max', args, meter),
    round: (args, meter) => round(numbersOf('round', args, meter)),
    abs: unary('abs'),
    floor: unary('floor'),
    ceil: unary('ceil'),
    join([list, separator = ''], meter) {
      if (!Array.isArray(list) || typeof separator !== 'string') {
        throw new ValueError('join takes a list and a separator');
      }
      let length = 0;
      const texts = list.map((item: unknown) => {
        if (item instanceof Object && !isNumber(item))
          throw new ValueError(`join takes text, not ${describeType(item)}`);
        length += String(item).length + separator.length;
        return String(item);
      });
      if (length > LIMITS.valueBytes) throw tooLarge('a text in it');
      meter.charge(list.length);
      return texts.join(separator);
    },
    orValue: ([optional, fallback]): unknown =>
      optional instanceof Optional ? (optional.hasValue() ? optional.value() : fallback) : optional,
  } satisfies Record<string, Helper>),
);

/** The same, for functions that take text as text even where it spells a list or an object. */
export const textHelpers = new Map<string, Helper>(
  Object.entries({ ...TEXT_FUNCTIONS, ...ENCODING_FUNCTIONS, formatTime }),
);

export const FUNCTION_NAMES = new Set([
  'now',
  'sortBy',
  ...textHelpers.keys(),
  ...helpers.keys(),
  ...cel.getDefinitions().functions.map((f) => f.name),
]);

const overloads = new Map(Object.entries({ ...CONVERSION_OVERLOADS, ...TEXT_OVERLOADS, ...TIME_OVERLOADS }));

/** Applies the standard function `name`, which `form` writes out as a call or a method. */
export function applyFunction(name: string, form: string, given: unknown[], meter: Meter): unknown {
  if (name === 'type' && given[0] instanceof ExactNumber) return applyStandard(form, [0], meter);
  const args = ['int', 'uint', 'double'].includes(name) ? given : given.map(digitsIfExact);
  const overload = overloads.get(name);
  if (overload) for (const arg of args) meter.chargeFor(arg);
  const result = overload?.(args, meter);
  return result === undefined ? applyStandard(form, args, meter) : result;
}

/** Standard functions whose numeric arguments are positions or counts. */
const TAKES_INTEGERS = /\b(split|at|timestamp)\(/;
const LIBRARY_CALL_COST = 5;
const standard = new LRUCache<string, ParseResult>({ max: 500 });

/** Applies one of CEL's own functions or operators, written over the arguments `a0`, `a1` and so on. */
export function applyStandard(form: string, args: unknown[], meter: Meter): unknown {
  meter.charge(LIBRARY_CALL_COST);
  const context = args.map((arg, index): [string, unknown] => {
    meter.chargeFor(arg);
    // The library tells an object's type by its `constructor`, which JSON is free to use as a key.
    if (isMap(arg)) return [`a${index}`, new Map(Object.keys(arg).map((key) => [key, null]))];
    if (Array.isArray(arg)) return [`a${index}`, new Array<null>(arg.length).fill(null)];
    return [`a${index}`, Number.isInteger(arg) && TAKES_INTEGERS.test(form) ? BigInt(arg as number) : arg];
  });
  try {
    const apply = standard.get(form) ?? cel.parse(form);
    standard.set(form, apply);
    return apply(Object.fromEntries(context));
  } catch (error) {
    if (!(error instanceof EvaluationError || error instanceof CelTypeError)) throw error;
    if (!error.code.includes('overload')) throw new ValueError(error.summary);
    const types = form.replace(/\ba(\d+)\b/g, (_name, index: string) => describeType(args[Number(index)]));
    throw new ValueError(`there is no such operation as ${types}`);
  }
}
