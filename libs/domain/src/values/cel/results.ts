import { Optional } from '@marcbachmann/cel-js';
import { LIMITS } from '../../limits';
import { isNumber } from '../exact-number';
import type { Json } from '../json';
import { checkValue } from '../text';
import { ValueError } from '../value-error';
import { isMap, type Meter } from './meter';
import { SpeltNumber } from './numbers';
import { textOfTime } from './time';

export function toJson(value: unknown, meter: Meter, depth = 0): Json {
  meter.charge(1);
  if (depth > LIMITS.valueDepth)
    throw new ValueError(`its result is deeper than ${LIMITS.valueDepth} levels`);
  if (value === undefined) return '';
  if (value instanceof SpeltNumber) return value.numeral;
  if (value === null || typeof value !== 'object' || isNumber(value)) return value as Json;
  const convert = (part: unknown): Json => toJson(part, meter, depth + 1);
  if (Array.isArray(value)) return value.map(convert);
  if (isMap(value)) return Object.fromEntries(Object.entries(value).map(([key, v]) => [key, convert(v)]));
  if (value instanceof Optional) return value.hasValue() ? convert(value.value()) : null;
  if (value instanceof Date) return value.toISOString();
  if (value instanceof Uint8Array) throw new ValueError('it gives bytes: add .string() or .base64()');
  // What is left is a duration or a type.
  return textOfTime(value) ?? (value as { toString(): string }).toString();
}

/** For a value that is about to be written out, which may hold one long text many times over. */
export function toBoundedJson(value: unknown, meter: Meter): Json {
  const json = toJson(value, meter);
  checkValue(json, 'a value in it');
  return json;
}
