import type { Path } from '../definitions/parts';
import { childOf } from '../values/json';

/** A copy with one value replaced, or removed if it is undefined. Whatever is off the path keeps its identity. */
export function withValue<T>(holder: T, [key, ...rest]: Path, value: unknown): T {
  if (key === undefined) return value as T;
  const child: unknown = withValue(childOf(holder, key), rest, value);
  if (Array.isArray(holder))
    return holder.toSpliced(Number(key), 1, ...(child === undefined ? [] : [child])) as T;
  const fields = Object.entries({ ...holder, [key]: child });
  return Object.fromEntries(fields.filter(([, field]) => field !== undefined)) as T;
}
