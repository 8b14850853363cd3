import { EvaluationError, Optional, type ParseResult, TypeError as CelTypeError } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../limits';
import { describeType, isJsonObject, type Json } from '../json';
import { isLossyNumber } from '../json-text';
import { compilePattern } from '../pattern';
import { tooLarge } from '../text';
import { ValueError } from '../value-error';
import { cel } from './syntax';

/** Charges an evaluation for its work, and stops one that has done too much. */
export class Meter {
  private spent = 0;

  get exhausted(): boolean {
    return this.spent > LIMITS.expressionCost;
  }

  charge(operations: number): void {
    this.spent += operations;
    if (this.exhausted) throw new ValueError(`it takes more than ${LIMITS.expressionCost} operations`);
  }

  /** The cost of one pass over a value. */
  chargeFor(value: unknown): void {
    if (typeof value === 'string' || value instanceof Uint8Array) {
      if (value.length > LIMITS.valueBytes) throw tooLarge('a text in it');
      this.charge(value.length / 50);
    } else if (Array.isArray(value)) this.charge(value.length);
    else if (isMap(value)) this.charge(Object.keys(value).length);
  }
}

/** A JSON object, as opposed to a timestamp, a duration or another of CEL's own values. */
export function isMap(value: unknown): value is Record<string, unknown> {
  if (!isJsonObject(value)) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Expressions have one type of number, as JSON does. */
export function toNumber(value: number | bigint): number {
  if (!Number.isFinite(Number(value))) throw new ValueError('it divides by zero or overflows');
  if (typeof value === 'bigint' && isLossyNumber(String(value))) {
    throw new ValueError(`${value} is too large to be exact as a number: keep it as text`);
  }
  return Number(value);
}

export function toJson(value: unknown, meter: Meter, depth = 0): Json {
  meter.charge(1);
  if (depth > LIMITS.valueDepth)
    throw new ValueError(`its result is deeper than ${LIMITS.valueDepth} levels`);
  if (value === undefined) return '';
  if (value === null || typeof value !== 'object') return value as Json;
  const convert = (part: unknown): Json => toJson(part, meter, depth + 1);
  if (Array.isArray(value)) return value.map(convert);
  if (isMap(value)) return Object.fromEntries(Object.entries(value).map(([key, v]) => [key, convert(v)]));
  if (value instanceof Optional) return value.hasValue() ? convert(value.value()) : null;
  if (value instanceof Date) return value.toISOString();
  if (value instanceof Uint8Array) throw new ValueError('it gives bytes: add .string() or .base64()');
  // What is left is a duration or a type, and each writes itself.
  return (value as { toString(): string }).toString();
}

function numbersOf(name: string, args: unknown[], meter: Meter): number[] {
  const values: unknown[] = args.length === 1 && Array.isArray(args[0]) ? args[0] : args;
  meter.charge(values.length);
  return values.map((value) => {
    if (typeof value !== 'number') throw new ValueError(`${name} takes numbers, not ${describeType(value)}`);
    return value;
  });
}

function extreme(name: 'min' | 'max', args: unknown[], meter: Meter): number {
  const numbers = numbersOf(name, args, meter);
  if (numbers.length === 0) throw new ValueError(`an empty list has no ${name}`);
  return numbers.reduce((a, b) => Math[name](a, b));
}

/** Halves go away from zero, as written in decimal: 1.005 rounds to 1.01. */
function round([value = NaN, places = 0]: number[]): number {
  const scale = 10 ** places;
  const scaled = Math.abs(value) * scale;
  return (Math.sign(value) * Math.round(scaled < 1e14 ? Number(scaled.toPrecision(15)) : scaled)) / scale;
}

type Helper = (args: unknown[], meter: Meter) => unknown;

function unary(name: 'abs' | 'floor' | 'ceil'): Helper {
  return (args, meter) => Math[name](numbersOf(name, args, meter)[0] ?? NaN);
}

/** Functions added to CEL's own, or replacing them. A method's receiver is the first argument. */
export const helpers = new Map<string, Helper>(
  Object.entries({
    sum: (args, meter) => numbersOf('sum', args, meter).reduce((a, b) => a + b, 0),
    min: (args, meter) => extreme('min', args, meter),
    max: (args, meter) => extreme('max', args, meter),
    round: (args, meter) => round(numbersOf('round', args, meter)),
    abs: unary('abs'),
    floor: unary('floor'),
    ceil: unary('ceil'),
    matches([text, pattern], meter) {
      if (typeof text !== 'string' || typeof pattern !== 'string') throw new ValueError('matches takes text');
      const regex = compilePattern(pattern);
      meter.charge((text.length * regex.programSize()) / 100);
      return regex.test(text);
    },
    join([list, separator = ''], meter) {
      if (!Array.isArray(list) || typeof separator !== 'string') {
        throw new ValueError('join takes a list and a separator');
      }
      let length = 0;
      const texts = list.map((item: unknown) => {
        if (item instanceof Object) throw new ValueError(`join takes text, not ${describeType(item)}`);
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

export const FUNCTION_NAMES = new Set([
  ...helpers.keys(),
  ...cel.getDefinitions().functions.map((f) => f.name),
]);

/** Standard functions whose numeric arguments are positions or counts. */
const TAKES_INTEGERS = /\b(substring|indexOf|lastIndexOf|split|at|timestamp)\(/;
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
