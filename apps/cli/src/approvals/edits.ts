import {
  didYouMean,
  isBranch,
  isJsonObject,
  isNumber,
  type Json,
  type JsonObject,
  parseJsonText,
  valueOfText,
} from '@forge/domain';
import { badUsage } from '../failure';
import type { Pair } from '../input/options';

function own(value: Json | undefined, key: string): Json | undefined {
  if (!isBranch(value) || !Object.hasOwn(value, key)) return undefined;
  return (value as JsonObject)[key];
}

function typeOf(value: Json): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : isNumber(value) ? 'number' : typeof value;
}

/** A schema and all those that it refers to or offers as alternatives. */
function expand(schemas: (Json | undefined)[], root: JsonObject): JsonObject[] {
  const found = new Set(schemas.filter(isJsonObject));
  for (const { $ref, anyOf, oneOf, allOf } of found) {
    const path = typeof $ref === 'string' && $ref.startsWith('#') ? $ref.split('/').slice(1) : undefined;
    const others = [path?.reduce<Json | undefined>(own, root), anyOf, oneOf, allOf].flat();
    for (const other of others.filter(isJsonObject)) found.add(other);
  }
  return [...found];
}

function allowedTypes(schemas: JsonObject[]): Set<string> {
  const types = schemas.flatMap((schema) => {
    const values = [...(Array.isArray(schema.enum) ? schema.enum : []), schema.const];
    return [
      ...[schema.type].flat(),
      ...values.map((value) => (value === undefined ? undefined : typeOf(value))),
    ];
  });
  return new Set(
    types.filter((type) => typeof type === 'string').map((type) => (type === 'integer' ? 'number' : type)),
  );
}

/** The schema says whether the text is text or JSON. Where it allows both, or says nothing, the old value does. */
function readValue([name, text]: Pair, schemas: JsonObject[], old: Json | undefined): Json {
  const declared = allowedTypes(schemas);
  const types = declared.size === 0 && old !== undefined && old !== null ? new Set([typeOf(old)]) : declared;
  const parsed = parseJsonText(text);
  const fits = parsed !== undefined && types.has(typeOf(parsed));
  if (types.size === 0) return valueOfText(text);
  if (types.has('string'))
    return fits && typeof parsed !== 'string' && (typeof old !== 'string' || parsed === null) ? parsed : text;
  if (fits) return parsed;
  throw badUsage(`--set ${name} takes JSON of the type ${[...types].join(' or ')}, and "${text}" is not.`);
}

/** A slip in a name must not approve the call with its old value. */
function requireKnown(name: string, key: string, known: string[], schemas: JsonObject[]): void {
  if (known.includes(key)) return;
  const hint = didYouMean(key, known);
  const isOpen = schemas.some((schema) => schema.additionalProperties || schema.patternProperties);
  const listsNames = schemas.some((schema) => Object.keys(schema.properties ?? {}).length > 0);
  if (!hint && (isOpen || !listsNames)) return;
  throw badUsage(
    `There is no "${name}" to set${hint || `: choose from ${known.join(', ')}.`} To add it, use --args.`,
  );
}

function setAt(
  value: Json | undefined,
  path: string,
  schemas: JsonObject[],
  pair: Pair,
  root: JsonObject,
): Json {
  const [name] = pair;
  if (value !== undefined && value !== null && !isBranch(value))
    throw badUsage(`There is no "${name}" to set.`);
  const known = [
    ...new Set([
      ...schemas.flatMap((schema) => Object.keys(schema.properties ?? {})),
      ...Object.keys(value ?? {}),
    ]),
  ];
  // A name may itself hold a dot.
  const [key = '', ...rest] = known.includes(path) ? [path] : path.split('.');
  if (Array.isArray(value) && !known.includes(key))
    throw badUsage(`There is no "${name}" to set: the list has no such item.`);
  requireKnown(name, key, known, schemas);

  const inner = expand(
    schemas.map((schema) =>
      Array.isArray(value) ? schema.items : (own(schema.properties, key) ?? schema.additionalProperties),
    ),
    root,
  );
  const old = own(value, key);
  const next = rest.length > 0 ? setAt(old, rest.join('.'), inner, pair, root) : readValue(pair, inner, old);
  return Array.isArray(value) ? value.with(Number(key), next) : { ...value, [key]: next };
}

/** The values with each `--set NAME=VALUE` merged in. A name may be a path, such as `lines.0.amount`. */
export function applyEdits(values: JsonObject, schema: JsonObject, edits: Pair[]): JsonObject {
  const schemas = expand([schema], schema);
  return edits.reduce((edited, pair) => setAt(edited, pair[0], schemas, pair, schema) as JsonObject, values);
}
