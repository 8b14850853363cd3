import type { z } from 'zod';
import type { Unchecked, Part } from './parts';

/** A kind of definition. A kind of step starts from this too. */
export interface Kind<Schema extends z.ZodObject = z.ZodObject> {
  schema: Schema;
  /** Its templates, expressions and references, and whatever is wrong that the schema cannot tell. */
  parts(unchecked: Unchecked<z.infer<Schema>>): Part[];
  /** Of a trigger, which is filled in before its run exists: the only names that it can read. */
  reads?: string[];
}

export function defineKind<Schema extends z.ZodObject>(
  schema: Schema,
  parts: Kind<Schema>['parts'],
): Kind<Schema> {
  return { schema, parts };
}
