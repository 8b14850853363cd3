import { ExactNumber, numberOf } from './exact-number';
import { childOf, isJsonObject, type Json } from './json';
import { speltNumeral } from './json-text';

/**
 * `12.50` from a tool may be a price or a version, and a long number may be an id. Where the schema takes only one of
 * text and a number, such a value becomes that, with the same digits.
 */
export function fitNumerals<T extends Json>(value: T, schema: Json | undefined): T;
export function fitNumerals(value: Json, schema: Json | undefined): Json {
  if (!isJsonObject(schema)) return value;
  if (Array.isArray(value)) return value.map((item) => fitNumerals(item, schema.items));
  if (isJsonObject(value)) {
    const fields = Object.entries(value);
    return Object.fromEntries(
      fields.map(([key, child]) => [key, fitNumerals(child, childOf(schema.properties, key))]),
    );
  }
  const choices = [schema, schema.anyOf ?? schema.oneOf ?? []].flat();
  const types = choices.flatMap((choice) => childOf(choice, 'type') ?? []);
  const takesText = types.includes('string');
  if (takesText === (types.includes('number') || types.includes('integer'))) return value;
  if (takesText) return value instanceof ExactNumber ? value.numeral : value;
  const numeral = speltNumeral(value);
  return numeral === undefined ? value : numberOf(numeral);
}
