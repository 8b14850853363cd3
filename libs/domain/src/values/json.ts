export type Json = string | number | boolean | null | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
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
  return typeof value === 'number' ? 'a number' : 'an object';
}

/** Equal for equal values. Key order counts only in the objects that `keepsOrder` picks by their path. */
export function canonicalJson(
  value: Json,
  keepsOrder: (path: string[]) => boolean = () => false,
  path: string[] = [],
): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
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
