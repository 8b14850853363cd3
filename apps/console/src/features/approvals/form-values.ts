import {
  canonicalJson,
  childOf,
  isJsonObject,
  type Json,
  type JsonObject,
  parseJsonText,
  readNumber,
} from '@forge/domain';

interface Choice {
  label: string;
  value: Json;
}

type Shape =
  | { type: 'text' | 'number' | 'boolean' | 'date' | 'moment' | 'json' }
  | { type: 'choice' | 'choices'; choices: Choice[] }
  | { type: 'list'; item: FormField }
  | { type: 'group'; fields: FormField[] };

/** A part of an approval's form. Whatever has no plainer control is `json`. */
export type FormField = Shape & {
  name: string;
  label: string;
  description: string | undefined;
  required: boolean;
  fallback: Json | undefined;
};

/** What a control holds: text, a tick, a choice's position, or one entry for each item or field. */
export type Entry = string | boolean | Entry[];

/** By a field's path, with dots between its parts as in the server's messages. */
export type Problems = Map<string, string>;

const textOf = (value: Json | undefined): string | undefined =>
  typeof value === 'string' ? value : undefined;

export const pathOf = (parent: string, part: string | number): string =>
  parent ? `${parent}.${part}` : `${part}`;
export const entriesOf = (entry: Entry | undefined): Entry[] => (Array.isArray(entry) ? entry : []);

function choicesOf(schema: JsonObject): Choice[] | undefined {
  const labelled = (value: Json, title?: Json): Choice => ({
    value,
    label: textOf(title) ?? textOf(value) ?? JSON.stringify(value),
  });
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => labelled(value));
  const options = schema.oneOf ?? schema.anyOf;
  if (!Array.isArray(options) || options.some((option) => childOf(option, 'const') === undefined))
    return undefined;
  return options.map((option) => labelled(childOf(option, 'const') ?? null, childOf(option, 'title')));
}

function shapeOf(schema: JsonObject): Shape {
  const choices = choicesOf(schema);
  if (choices) return { type: 'choice', choices };
  const types = [schema.type ?? []].flat().filter((type) => type !== 'null');
  const type = types.length === 1 ? types[0] : undefined;
  if (isJsonObject(schema.properties)) return { type: 'group', fields: fieldsOf(schema) };
  if (type === 'array' && isJsonObject(schema.items)) {
    const item = fieldOf('', schema.items, true);
    return item.type === 'choice' ? { type: 'choices', choices: item.choices } : { type: 'list', item };
  }
  if (type === 'boolean') return { type };
  if (type === 'number' || type === 'integer') return { type: 'number' };
  if (type === 'string' && schema.format === 'date') return { type: 'date' };
  if (type === 'string' && schema.format === 'date-time') return { type: 'moment' };
  const untyped = Object.keys(schema).every((key) => key === 'title' || key === 'description');
  return { type: type === 'string' || untyped ? 'text' : 'json' };
}

function fieldOf(name: string, source: Json, required: boolean): FormField {
  const schema = isJsonObject(source) ? source : {};
  const { title, description, default: fallback } = schema;
  return {
    ...shapeOf(schema),
    name,
    label: textOf(title) ?? name,
    description: textOf(description),
    required,
    fallback,
  };
}

export function fieldsOf({ properties, required }: JsonObject): FormField[] {
  return Object.entries(isJsonObject(properties) ? properties : {}).map(([name, schema]) =>
    fieldOf(name, schema, Array.isArray(required) && required.includes(name)),
  );
}

export function choiceIndex(choices: Choice[], value: Json): number {
  return choices.findIndex((choice) => canonicalJson(choice.value) === canonicalJson(value));
}

/** As `datetime-local` takes it, in this browser's zone. */
function localMoment(text: string): string {
  const date = new Date(text);
  if (Number.isNaN(date.getTime())) return '';
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function entryOf(field: FormField, value: Json | undefined = field.fallback): Entry {
  const items = Array.isArray(value) ? value : [];
  switch (field.type) {
    case 'group':
      return field.fields.map((child) => entryOf(child, childOf(value, child.name)));
    case 'list':
      return items.map((item) => entryOf(field.item, item));
    case 'choices':
      return items.map((item) => String(choiceIndex(field.choices, item))).filter((at) => at !== '-1');
    case 'choice':
      return value === undefined ? '' : String(choiceIndex(field.choices, value)).replace('-1', '');
    case 'boolean':
      return value === true;
    case 'moment':
      return localMoment(textOf(value) ?? '');
    case 'json':
      return value === undefined ? '' : JSON.stringify(value, null, 2);
    default:
      return value === undefined || value === null ? '' : (textOf(value) ?? JSON.stringify(value));
  }
}

const isBlank = (entry: Entry): boolean => (Array.isArray(entry) ? entry.every(isBlank) : !entry);

function readEntry(field: FormField, entry: Entry, path: string, problems: Problems): Json | undefined {
  const refuse = (problem: string): undefined => void problems.set(path, problem);
  const entries = entriesOf(entry);
  if (field.type === 'boolean') return entry === true;
  if (field.type === 'list' || field.type === 'choices') {
    if (entries.length === 0 && !field.required) return undefined;
    return entries.map((each, index) =>
      field.type === 'list'
        ? (readEntry(field.item, each, pathOf(path, index), problems) ?? null)
        : (field.choices[Number(each)]?.value ?? null),
    );
  }
  if (field.type === 'group') {
    if (isBlank(entry) && !field.required) return undefined;
    return Object.fromEntries(
      field.fields.flatMap((child, index) => {
        const value = readEntry(child, entries[index] ?? '', pathOf(path, child.name), problems);
        return value === undefined ? [] : [[child.name, value]];
      }),
    );
  }
  const text = String(entry);
  if (text.trim() === '') return field.required ? refuse('This needs a value.') : undefined;
  if (field.type === 'choice') return field.choices[Number(text)]?.value;
  if (field.type === 'moment') return new Date(text).toJSON() ?? refuse('Enter a date and a time.');
  if (field.type === 'text' || field.type === 'date') return text;
  if (field.type === 'json') {
    const value = parseJsonText(text);
    return value === undefined ? refuse('This is not valid JSON.') : value;
  }
  const number = readNumber(text);
  return Number.isFinite(Number(number))
    ? number
    : refuse('Enter a number with no commas or units, such as 1200 or 0.5.');
}

export function entriesFor(fields: FormField[], current: JsonObject): Entry[] {
  return fields.map((field) => entryOf(field, childOf(current, field.name)));
}

/** The values to send over `current`. An untouched one is left out, so that it stays exactly as it is. */
export function readForm(
  fields: FormField[],
  entries: Entry[],
  current: JsonObject,
): { values: JsonObject; problems: Problems } {
  const problems: Problems = new Map();
  const values = fields.flatMap((field, index): [string, Json][] => {
    const entry = entries[index] ?? '';
    const had = childOf(current, field.name);
    if (had !== undefined && canonicalJson(entry) === canonicalJson(entryOf(field, had))) return [];
    // Leaving out a value that was emptied would bring the old one back.
    if (had !== undefined && field.type === 'text' && entry === '' && !field.required)
      return [[field.name, '']];
    const value = readEntry(
      { ...field, required: field.required || had !== undefined },
      entry,
      field.name,
      problems,
    );
    return value === undefined ? [] : [[field.name, value]];
  });
  return { values: Object.fromEntries(values), problems };
}
