import { ExactNumber, isNumber } from './exact-number';

export type Json = string | number | ExactNumber | boolean | null | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return (
    typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber)
  );
}

export function isBranch(value: unknown): value is Json[] | JsonObject {
  return Array.isArray(value) || isJsonObject(value);
}

/** As `typeof`, for which an exact number would be an object. */
export function typeOf(value: Json | undefined): string {
  return isNumber(value) ? 'number' : typeof value;
}

/** With each exact number rounded, for a library that knows only JavaScript's. Other values are not copied. */
export function approximate<T extends Json>(value: T): T;
export function approximate(value: Json): Json {
  if (value instanceof ExactNumber)
    return Math.max(-Number.MAX_VALUE, Math.min(Number(value), Number.MAX_VALUE));
  if (!isBranch(value)) return value;
  const children = Object.values(value);
  const rounded = children.map((child) => approximate(child));
  if (rounded.every((child, index) => child === children[index])) return value;
  return Array.isArray(value)
    ? rounded
    : Object.fromEntries(Object.keys(value).map((key, at) => [key, rounded[at] ?? null]));
}

/** A field or list item. Never anything inherited, such as `constructor` or `length`. */
export function childOf(value: unknown, key: string | number): Json | undefined {
  if (Array.isArray(value)) return /^\d+$/.test(String(key)) ? (value[Number(key)] as Json) : undefined;
  return isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** What a message calls this sort of value. */
export function describeType(value: unknown): string {
  if (value === null || value === undefined) return 'nothing';
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'string') return 'text';
  if (typeof value === 'boolean') return String(value);
  return isNumber(value) ? 'a number' : 'an object';
}

/** Equal for equal values. Key order counts only in the objects that `keepsOrder` picks by their path. */
export function canonicalJson(
  value: Json,
  keepsOrder: (path: string[]) => boolean = () => false,
  path: string[] = [],
): string {
  if (!isBranch(value)) return JSON.stringify(value);
  const write = (key: string, child: Json): string => canonicalJson(child, keepsOrder, [...path, key]);
  if (Array.isArray(value)) return `[${value.map((item, index) => write(String(index), item)).join()}]`;
  const fields = Object.entries(value)
    .filter(([, child]) => child !== undefined)
    .map(([key, child]) => `${JSON.stringify(key)}:${write(key, child)}`);
  return `{${(keepsOrder(path) ? fields : fields.sort()).join()}}`;
}

/** The value if it is an object, else an empty one. */
export function objectOf(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

/** The value if it is text, and otherwise empty. */
export function stringOf(value: Json | undefined): string {
  return typeof value === 'string' ? value : '';
}
