import { extractJson, type Json, type JsonObject, LIMITS, schemaProblems } from '@forge/domain';
import { StepFailure } from '../failures';
import { BEFORE_SCHEMA } from '../work/recalled';

type Reading = { value: Json } | { problems: string };

export function withSchema(system: string, schema: JsonObject | undefined): string {
  if (!schema) return system;
  const order = BEFORE_SCHEMA + JSON.stringify(schema);
  return system ? `${system}\n\n${order}` : order;
}

/** Validated here, as some providers ignore a response format. */
export function readReply({ text }: { text: string }, schema: JsonObject | undefined): Reading {
  if (!schema) return { value: text };
  const value = extractJson(text);
  if (value === undefined) return { problems: 'it is not JSON.' };
  const problems = schemaProblems(schema, value);
  return problems.length > 0 ? { problems: problems.join('; ') } : { value };
}

export function requireTriesLeft(tries: number, problems: string): void {
  if (tries <= LIMITS.schemaReAsks) return;
  throw new StepFailure(
    'invalid_output',
    `The model's reply did not fit the schema in ${tries} tries: ${problems}`,
    'retryable',
  );
}

export function askAgain(problems: string): string {
  return `That reply does not fit the schema: ${problems}\nReply again, with only the JSON.`;
}
