import { childOf, isJsonObject, type Json, type JsonObject } from '@forge/domain';
import type { ToolSpec } from './types';

const CHOICES = ['anyOf', 'oneOf'] as const;
const REFUSED_AT_TOP = [...CHOICES, 'allOf', 'not', 'enum', 'const', '$ref'];
/** Stops a schema that refers to itself, or that multiplies as it is followed. */
const MOST_BRANCHES = 200;
/** The keywords that hold a schema or a list of them, and those that hold schemas by name. */
const HOLDS_SCHEMAS = [...CHOICES, 'allOf', 'items', 'prefixItems', 'additionalProperties'];
const NAMES_SCHEMAS = ['properties', 'patternProperties', '$defs', 'definitions'];

interface Fields {
  /** Each property's schemas, from all the branches that have it. */
  properties: [string, Json][];
  required: string[];
}

function listIn(schema: JsonObject, key: string): Json[] {
  const value = schema[key];
  return Array.isArray(value) ? value : [];
}

function target(root: JsonObject, ref: Json | undefined): Json | undefined {
  if (typeof ref !== 'string' || !ref.startsWith('#/')) return undefined;
  const keys = ref
    .slice(2)
    .split('/')
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  return keys.reduce<Json | undefined>((value, key) => childOf(value, key), root);
}

function fieldsOf(root: JsonObject, schema: Json | undefined, budget: { left: number }): Fields {
  if (!isJsonObject(schema) || budget.left-- <= 0) return { properties: [], required: [] };
  const open = (branches: (Json | undefined)[]): Fields[] =>
    branches.map((branch) => fieldsOf(root, branch, budget));
  const all = open([target(root, schema.$ref), ...listIn(schema, 'allOf')]);
  const choices = CHOICES.map((key) => open(listIn(schema, key)));
  const inEveryBranch = ([first, ...rest]: Fields[]): string[] =>
    first?.required.filter((name) => rest.every(({ required }) => required.includes(name))) ?? [];
  return {
    properties: [
      ...Object.entries(isJsonObject(schema.properties) ? schema.properties : {}),
      ...[...all, ...choices.flat()].flatMap(({ properties }) => properties),
    ],
    required: [
      ...listIn(schema, 'required').filter((name) => typeof name === 'string'),
      ...all.flatMap(({ required }) => required),
      ...choices.flatMap(inEveryBranch),
    ],
  };
}

function mapValues(object: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

/** OpenAI refuses a list without `items`, though that means the same as items of any kind. */
function withItems(schema: JsonObject): JsonObject {
  const within = (value: Json): Json =>
    Array.isArray(value) ? value.map(within) : isJsonObject(value) ? withItems(value) : value;
  const filled = mapValues(schema, (value, key) => {
    if (HOLDS_SCHEMAS.includes(key)) return within(value);
    return NAMES_SCHEMAS.includes(key) && isJsonObject(value) ? mapValues(value, within) : value;
  });
  const isList = schema.type === 'array' || listIn(schema, 'type').includes('array');
  return isList ? { ...filled, items: filled.items ?? {} } : filled;
}

/**
 * A tool as providers take it. OpenAI and Anthropic refuse a schema that is anything but a plain object at its top, so
 * such a one is widened to an object with every branch's properties, and the description keeps the exact rule.
 */
export function withPlainSchema({ name, description, inputSchema: given }: ToolSpec): ToolSpec {
  const inputSchema = withItems(given);
  const entries = Object.entries(inputSchema);
  const rule = entries.filter(([key]) => REFUSED_AT_TOP.includes(key));
  const plain = {
    properties: {},
    ...Object.fromEntries(entries.filter((entry) => !rule.includes(entry))),
    type: 'object',
  };
  if (rule.length === 0) return { name, description: description.toWellFormed(), inputSchema: plain };

  const fields = fieldsOf(inputSchema, inputSchema, { left: MOST_BRANCHES });
  const variants = new Map<string, Map<string, Json>>();
  for (const [property, schema] of fields.properties)
    variants.set(
      property,
      (variants.get(property) ?? new Map<string, Json>()).set(JSON.stringify(schema), schema),
    );
  const properties = [...variants].map(([property, distinct]): [string, Json] => {
    const [first = {}, ...others] = distinct.values();
    return [property, others.length === 0 ? first : { anyOf: [first, ...others] }];
  });
  return {
    name,
    description:
      `${description}\nIts arguments must also fit this JSON Schema: ${JSON.stringify(Object.fromEntries(rule))}`.toWellFormed(),
    inputSchema: {
      ...plain,
      properties: Object.fromEntries(properties),
      required: [...new Set(fields.required)],
    },
  };
}
