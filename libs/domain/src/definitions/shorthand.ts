import { z } from 'zod';

interface Shorthand {
  short: z.ZodType;
  expand(value: unknown): unknown;
}

const shorthands = new WeakMap<z.core.$ZodType, Shorthand>();

/** Lets a file write a field in a shorter way. Only the long form is stored. */
export function orShort<Long extends z.ZodType, Short extends z.ZodType>(
  long: Long,
  short: Short,
  expand: (value: z.infer<Short>) => unknown,
): Long {
  const schema = long.clone(long.def);
  shorthands.set(schema, { short, expand });
  return schema;
}

/** A list that may be written as its only item. */
export function orSingle<List extends z.ZodArray>(list: List, single: z.ZodType = z.string()): List {
  return orShort(list, single, (item) => [item]);
}

export function shorthandOf(schema: z.core.$ZodType): Shorthand | undefined {
  // `describe` returns a copy, whose parent is the original.
  const { parent } = schema._zod;
  return shorthands.get(schema) ?? (parent && shorthandOf(parent));
}
