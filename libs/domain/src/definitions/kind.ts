import type { z } from 'zod';
import type { Draft, Part } from './parts';

/** A kind of step or of definition. */
export interface Kind<Schema extends z.ZodObject = z.ZodObject> {
  schema: Schema;
  /** Its templates, expressions and references, and whatever is wrong that the schema cannot tell. */
  parts(draft: Draft<z.infer<Schema>>): Part[];
}

export function defineKind<Schema extends z.ZodObject>(
  schema: Schema,
  parts: Kind<Schema>['parts'],
): Kind<Schema> {
  return { schema, parts };
}
