import {
  ForgeError,
  formatLimit,
  formatPath,
  type JsonObject,
  LIMITS,
  messageOf,
  type Path,
  schemaProblems,
  utf8Length,
} from '@forge/domain';
import { z } from 'zod';

// What Chat Completions and Responses have in common.

const values = z.record(z.string(), z.unknown()).nullish();

/** Any other field, such as `temperature`, is ignored: the agent has its own. */
export const COMMON_FIELDS = {
  model: z.string(),
  stream: z.boolean().nullish(),
  tool_choice: z.union([z.string(), z.record(z.string(), z.unknown())]).nullish(),
  metadata: values,
  vars: values,
};

export const jsonSchema = z.record(z.string(), z.unknown());

/** The items are counted before any is read. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.array(z.unknown()).min(1).max(LIMITS.completionMessages).pipe(z.array(item));
}

export function refuse(field: string, why: string): never {
  throw new ForgeError('BAD_INPUT', why, { field });
}

export function readBody<T>(shape: z.ZodType<T>, body: unknown): T {
  const parsed = shape.safeParse(body);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const field = formatPath((issue?.path ?? []) as Path);
  refuse(
    field,
    field ? `${field}: ${issue?.message}` : 'Send a JSON object, with "Content-Type: application/json".',
  );
}

/** A model is free to call none of the tools that it is offered, so only a demand for a call is refused. */
export function refuseRequiredTool(
  field: string,
  choice: string | Record<string, unknown> | null | undefined,
): void {
  const allowed = typeof choice === 'object' && choice?.type === 'allowed_tools' ? choice : undefined;
  const mode = allowed
    ? (allowed.mode ?? (allowed.allowed_tools as { mode?: string } | undefined)?.mode)
    : choice;
  if ((mode ?? 'auto') === 'auto' || mode === 'none') return;
  refuse(
    field,
    "An agent calls its own tools and never the caller's, so a call cannot be required. For structured output, ask for a JSON Schema.",
  );
}

type Format = { type: 'text' | 'json_object' } | { type: 'json_schema'; schema: Record<string, unknown> };

/** The JSON Schema that the reply must fit, if it is not to be free text. */
export function schemaOf(field: string, format: Format | null | undefined): JsonObject | undefined {
  if (format?.type !== 'json_schema') return format?.type === 'json_object' ? { type: 'object' } : undefined;
  const schema = format.schema as JsonObject;
  if (utf8Length(JSON.stringify(schema)) > LIMITS.completionSchemaBytes)
    refuse(
      field,
      `The JSON Schema is larger than the limit of ${formatLimit(LIMITS.completionSchemaBytes)}.`,
    );
  try {
    schemaProblems(schema, null);
  } catch (error) {
    refuse(field, messageOf(error));
  }
  return schema;
}
