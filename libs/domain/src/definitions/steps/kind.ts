import type { z } from 'zod';
import type { JsonObject } from '../../values/json';
import type { Kind } from '../kind';
import type { Unchecked } from '../parts';

/** All that is known of a kind of step without running it. */
export interface StepRules<Schema extends z.ZodObject = z.ZodObject> extends Kind<Schema> {
  /** It is one effect. So it can be an `undo`, and its approval shows what would be sent and is spent on that. */
  sends?: true;
  /** One line on what it does. The step is as written: anything may be missing, or of the wrong type. */
  summary(step: JsonObject): string;
  /** Its line in the guide for models that write definitions. */
  guide?: string;
  /** What it calls. With another target it is another step. */
  target?(step: z.infer<Schema>): string;
  /** Every field that its output can have, where that is known before it runs. */
  outputFields?(step: Unchecked<z.infer<Schema>>): string[] | undefined;
  /** The JSON Schema that its author gave its output. */
  outputSchema?(step: z.infer<Schema>): JsonObject | undefined;
}

export function defineStep<Schema extends z.ZodObject>(rules: StepRules<Schema>): StepRules<Schema> {
  return rules;
}
