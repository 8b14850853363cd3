import Ajv, { type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import addFormats from 'ajv-formats';
import Ajv2020 from 'ajv/dist/2020';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../errors';
import { approximate, canonicalJson, type Json, type JsonObject } from './json';
import { compilePattern } from './pattern';
import { cutText } from './text';
import { ValueError } from './value-error';

const MAX_PROBLEMS = 20;
const OPTIONS: Options = { strict: false, allErrors: true, ownProperties: true, logger: false };

interface Compiled {
  validate: ValidateFunction;
  /** Why each pattern that RE2 cannot run is left unchecked. */
  skipped: string[];
}

const compiled = new LRUCache<string, Compiled>({ max: 200 });
const checkers = new Map<typeof Ajv, Ajv>();

/** Ajv's words, and a person's. */
const PLAINER: [RegExp, string][] = [
  [/^must be >= /, 'must be at least '],
  [/^must be <= /, 'must be at most '],
  [/^must be > /, 'must be more than '],
  [/^must be < /, 'must be less than '],
  [/^must be string$/, 'must be text'],
  [/^must be number$/, 'must be a number'],
  [/^must be integer$/, 'must be a whole number'],
  [/^must be boolean$/, 'must be true or false'],
  [/^must be array$/, 'must be a list'],
  [/^must be object$/, 'must be an object'],
  [/^must be equal to one of the allowed values/, 'must be one of'],
  [/^must be equal to constant/, 'must be exactly'],
  [/^must NOT have additional properties/, 'must not have this field'],
  [/^must NOT/, 'must not'],
  [/^must match format "email"/, 'must be an email address'],
  [/^must match format "ur[il]"/, 'must be a web address'],
  [/^must match format "date"/, 'must be a date, such as 2026-03-31'],
  [/^must match format "date-time"/, 'must be a time, such as 2026-03-31T09:00:00Z'],
];

/** It begins with the field's path and "must", by which a form places it. */
function explain({ keyword, params, instancePath, message = '' }: ErrorObject, root: string): string {
  const given = params as Partial<Record<string, Json>> & { missingProperty?: string };
  const path = instancePath.split('/').slice(1);
  if (keyword === 'required')
    return cutText(`${[...path, given.missingProperty].join('.')} must have a value`, 500);
  const detail = given.additionalProperty ?? given.allowedValues ?? given.allowedValue;
  const words = PLAINER.reduce((text, [from, to]) => text.replace(from, to), message);
  return cutText(
    `${path.join('.') || root} ${words}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}`,
    500,
  );
}

function metaErrors(Dialect: typeof Ajv, schema: JsonObject): ErrorObject[] {
  const checker = checkers.get(Dialect) ?? new Dialect(OPTIONS);
  checkers.set(Dialect, checker);
  return checker.validateSchema(schema) === true ? [] : (checker.errors ?? []);
}

/** A schema that names no dialect is read as 2020-12, or as draft-07 if only that fits it. */
function dialectOf(declared: Json | undefined, schema: JsonObject): typeof Ajv {
  const candidates = typeof declared === 'string' && /draft-0/.test(declared) ? [Ajv] : [Ajv2020, Ajv];
  const Dialect = candidates.find((candidate) => metaErrors(candidate, schema).length === 0);
  if (Dialect) return Dialect;
  const errors = new Map(
    metaErrors(candidates[0] ?? Ajv, schema)
      .reverse()
      .map((e) => [e.instancePath, e]),
  );
  throw new Error(
    [...errors.values()]
      .reverse()
      .map((error) => explain(error, 'it'))
      .join('; '),
  );
}

function compile({ $schema, ...schema }: JsonObject): Compiled {
  const skipped: string[] = [];
  const regExp = (pattern: string): { test(text: string): boolean; toString(): string } => {
    try {
      const regex = compilePattern(pattern);
      return { test: (text) => regex.test(text), toString: () => pattern };
    } catch (error) {
      skipped.push(messageOf(error));
      return { test: () => true, toString: () => pattern };
    }
  };
  // An instance for each schema, so that two with the same $id never meet.
  const ajv = new (dialectOf($schema, schema))({
    ...OPTIONS,
    validateSchema: false,
    multipleOfPrecision: 9,
    code: { regExp: Object.assign(regExp, { code: 're2' }) },
  });
  // The stock forms of these two take quadratic time or worse.
  addFormats(ajv).addFormat('url', (text: string) => URL.canParse(text));
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    error: { message: 'must not have duplicate items' },
    errors: false,
    validate: (wanted: boolean, items: Json[]) =>
      !wanted || new Set(items.map((item) => canonicalJson(item))).size === items.length,
  });
  return { validate: ajv.compile({ ...schema, $async: false }), skipped };
}

function compiledOf(schema: JsonObject): Compiled {
  const key = JSON.stringify(schema);
  const result = compiled.get(key) ?? compile(approximate(schema));
  compiled.set(key, result);
  return result;
}

/** Why this cannot serve as a definition's schema, if it cannot. */
export function schemaFault(schema: JsonObject): string | undefined {
  try {
    return compiledOf(schema).skipped[0];
  } catch (error) {
    return messageOf(error);
  }
}

/** How a value departs from a JSON Schema, in sentences that a person or a model can act on. */
export function schemaProblems(schema: JsonObject, value: Json): string[] {
  try {
    const { validate } = compiledOf(schema);
    if (validate(approximate(value))) return [];
    const errors = validate.errors ?? [];
    const problems = [...new Set(errors.slice(0, MAX_PROBLEMS).map((error) => explain(error, 'the value')))];
    return errors.length > MAX_PROBLEMS
      ? [...problems, `and ${errors.length - MAX_PROBLEMS} more`]
      : problems;
  } catch (error) {
    throw new ValueError(`The JSON Schema is not valid: ${messageOf(error)}`);
  }
}
