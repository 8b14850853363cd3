import { type JsonObject, objectOf } from '../values/json';
import { firstLine } from '../values/text';
import { FILE_OR_TEXT, hasFileField, takesFile } from './files';
import { type Parameter, type Place, PLACES, type RequestBody, STYLES, type Writing } from './operation';
import {
  entriesOf,
  Flaw,
  isTrue,
  itemsOf,
  type ObjectSpot,
  quoted,
  resolved,
  type Spot,
  textOf,
  within,
} from './refs';
import type { SchemaReader } from './schemas';

// What an operation takes, as OpenAPI 3 and Swagger 2 each write it.

const JSON_TYPE = 'application/json';
const FORM = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data';
/** The best first. */
const PREFERRED_TYPES = [
  /^application\/json\b/i,
  /^[^*]*merge-patch\+json/i,
  /^[^*]*json/i,
  /json|\*\/\*/i,
  /urlencoded/i,
  /^multipart\/form-data/i,
  /./,
];
/** Forge or the definition sets these. One that picks another method would also get round an approval. */
const NOT_ARGUMENTS =
  /^(accept(-encoding)?|content-(type|length)|(proxy-)?authorization|cookie|host|connection|transfer-encoding|upgrade|expect|te|x-(http-)?method(-override)?)$/i;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const COLLECTION_FORMATS = new Map<string, Writing['style']>([
  ['ssv', 'spaceDelimited'],
  ['tsv', 'tabDelimited'],
  ['pipes', 'pipeDelimited'],
]);

export interface Reading {
  root: JsonObject;
  isSwagger: boolean;
  schemas: SchemaReader;
}

interface Inputs {
  /** With each of its parameters as `{name}`. */
  path: string;
  parameters: Parameter[];
  body?: RequestBody;
}

interface Declared extends ObjectSpot {
  name: string;
  place: Place | 'body' | 'formData';
}

function preferred(types: string[]): string | undefined {
  const sendable = types.filter((type) => !/[^\x20-\x7e]/.test(type));
  return PREFERRED_TYPES.map((pattern) => sendable.find((type) => pattern.test(type))).find(Boolean);
}

/** An operation's own replace those of its path. */
function declaredIn({ root }: Reading, holders: Spot[]): Declared[] {
  const found = new Map<string, Declared>();
  for (const item of holders.flatMap((holder) => itemsOf(within(holder, 'parameters')))) {
    const spot = resolved(root, item);
    const written = textOf(spot.value.in);
    const place = [...PLACES, 'body' as const, 'formData' as const].find(
      (each) => each.toLowerCase() === written.toLowerCase(),
    );
    const name = textOf(spot.value.name);
    if (!place)
      throw new Flaw(within(spot, 'in'), `this must be one of ${PLACES.join(', ')}, not ${quoted(written)}`);
    if (!name && place !== 'body') throw new Flaw(spot, 'a parameter needs a name');
    if (place === 'header' && !HEADER_NAME.test(name))
      throw new Flaw(spot, `${quoted(name)} cannot be the name of a header`);
    found.set(`${place} ${place === 'header' ? name.toLowerCase() : name}`, { ...spot, name, place });
  }
  return [...found.values()];
}

function writingOf({ isSwagger }: Reading, source: JsonObject, place: Declared['place']): Writing {
  const usual = place === 'path' || place === 'header' ? 'simple' : 'form';
  if (isSwagger || source.collectionFormat) {
    const format = textOf(source.collectionFormat);
    return { style: COLLECTION_FORMATS.get(format) ?? usual, explode: format === 'multi' };
  }
  if (Object.keys(objectOf(source.content)).some((type) => /json/i.test(type)))
    return { style: 'json', explode: false };
  const style = STYLES.find((each) => each === source.style) ?? usual;
  return { style, explode: source.explode === undefined ? style === 'form' : isTrue(source.explode) };
}

function described(schema: JsonObject, { description }: JsonObject): JsonObject {
  const words = firstLine(textOf(description), 300);
  const own = textOf(schema.description);
  return words && !own.includes(words) ? { ...schema, description: `${words} ${own}`.trim() } : schema;
}

/** Swagger writes the type on the parameter itself, and so do many who mean OpenAPI 3. */
function schemaOf({ schemas }: Reading, spot: ObjectSpot): JsonObject {
  const holder = entriesOf(within(spot, 'content'))[0]?.[1] ?? spot;
  const schema = within(holder, 'schema');
  return described(schemas.read(schema.value ? schema : spot), spot.value);
}

function bodyOfType(type: string, schema: JsonObject): Pick<RequestBody, 'mediaType' | 'schema'> {
  // Any other range, such as image/*, stays: a file is then sent with its own type.
  const isJson = type.includes('*') && (/json/i.test(type) || (type.startsWith('*/') && !takesFile(schema)));
  const mediaType = isJson ? JSON_TYPE : type;
  if (/json|urlencoded|^multipart\/form-data/i.test(mediaType)) return { mediaType, schema };
  const description = `A file, or text, which is sent as ${mediaType}.`;
  return { mediaType, schema: { ...FILE_OR_TEXT, description } };
}

function requestBodyOf(reading: Reading, given: Spot): RequestBody | undefined {
  const spot = resolved(reading.root, given);
  const content = within(spot, 'content');
  const types = Object.keys(objectOf(content.value));
  const read = (type: string): JsonObject => reading.schemas.read(within(within(content, type), 'schema'));
  // Some frameworks offer every body as JSON too, which has no place for a file's bytes.
  const type =
    (types.length > 1 && types.includes(MULTIPART) && hasFileField(read(MULTIPART)) && MULTIPART) ||
    preferred(types);
  if (!type) return undefined;
  const media = within(content, type);
  const encoding = entriesOf(within(media, 'encoding'))
    .map(([name, { value }]) => [name, objectOf(value)] as const)
    .filter(([, { style, explode }]) => style !== undefined || explode !== undefined)
    .map(([name, field]) => [name, writingOf(reading, field, 'formData')] as const);
  const { mediaType, schema } = bodyOfType(type.trim(), read(type));
  return {
    mediaType,
    schema: described(schema, spot.value),
    required: isTrue(spot.value.required),
    ...(encoding.length > 0 && { encoding: Object.fromEntries(encoding) }),
  };
}

/** Swagger's `consumes` or `produces`. */
export function mediaTypesOf(root: JsonObject, operation: Spot, field: string): string[] {
  return [objectOf(operation.value)[field] ?? root[field] ?? []].flat().map(textOf);
}

/** From parameters that are `in` the body or a form. */
function swaggerBodyOf(reading: Reading, operation: Spot, declared: Declared[]): RequestBody | undefined {
  const consumes = mediaTypesOf(reading.root, operation, 'consumes');
  const whole = declared.findLast(({ place }) => place === 'body');
  if (whole)
    return {
      ...bodyOfType(preferred(consumes) ?? JSON_TYPE, schemaOf(reading, whole)),
      required: isTrue(whole.value.required),
    };
  const fields = declared.filter(({ place }) => place === 'formData');
  if (fields.length === 0) return undefined;
  const required = fields.filter(({ value }) => isTrue(value.required)).map(({ name }) => name);
  const takes = (type: string): boolean => consumes.some((each) => each.startsWith(type));
  const isMultipart = fields.some(({ value }) => value.type === 'file') || (takes(MULTIPART) && !takes(FORM));
  const lists = fields.filter(({ value }) => value.type === 'array');
  return {
    mediaType: isMultipart ? MULTIPART : FORM,
    required: required.length > 0,
    schema: {
      type: 'object',
      properties: Object.fromEntries(fields.map((field) => [field.name, schemaOf(reading, field)])),
      required,
    },
    encoding: Object.fromEntries(
      lists.map(({ name, value }) => [name, writingOf(reading, value, 'formData')]),
    ),
  };
}

/** Some write `/orders/:id`, or `{path+}` for a value that may hold slashes. After a # is only a way to list a path twice. */
function templateOf(written: string, declared: Declared[]): string {
  const isDeclared = (name: string): boolean =>
    declared.some((each) => each.place === 'path' && each.name === name);
  return written
    .trim()
    .replace(/#.*/s, '')
    .replace(/^\/?/, '/')
    .replace(/(?<=\/):(\w+)/g, (text, name: string) => (isDeclared(name) ? `{${name}}` : text))
    .replace(/\{\+?([^{}]+?)[+*]?\}/g, (text, name: string) =>
      isDeclared(text.slice(1, -1)) ? text : `{${name}}`,
    );
}

export const PATH_PARAMETER = /\{([^{}]+)\}/g;

export function inputsOf(reading: Reading, written: string, item: Spot, operation: Spot): Inputs {
  const declared = declaredIn(reading, [item, operation]);
  const requestBody = within(operation, 'requestBody');
  const body = requestBody.value
    ? requestBodyOf(reading, requestBody)
    : swaggerBodyOf(reading, operation, declared);
  const path = templateOf(written, declared);
  if (/[{}]/.test(path.replace(PATH_PARAMETER, ''))) throw new Flaw(item, 'its braces do not pair up');

  // The path says which of its parameters there are, whatever is declared.
  const inPath = [...new Set([...path.matchAll(PATH_PARAMETER)].map(([, name = '']) => name))].map(
    (name): Declared =>
      declared.find((each) => each.place === 'path' && each.name === name) ?? {
        name,
        place: 'path',
        at: item.at,
        value: { type: 'string' },
      },
  );
  const taken = new Set(body ? ['body'] : []);
  const parameters = PLACES.flatMap((place) =>
    (place === 'path' ? inPath : declared)
      .filter((each) => each.place === place && !(place === 'header' && NOT_ARGUMENTS.test(each.name)))
      .map((spot): Parameter => {
        const { name, value } = spot;
        let arg = name;
        while (taken.has(arg) || (arg !== name && declared.some((other) => other.name === arg)))
          arg = `${place}_${arg}`;
        taken.add(arg);
        // Forge sends an idempotency key of its own unless it is given one.
        const isFilled = place === 'header' && /^idempotency-key$/i.test(name);
        const required = place === 'path' || (isTrue(value.required) && !isFilled);
        return {
          name,
          arg,
          in: place,
          required,
          ...writingOf(reading, value, place),
          schema: schemaOf(reading, spot),
        };
      }),
  );
  return { path, parameters, ...(body && { body }) };
}
