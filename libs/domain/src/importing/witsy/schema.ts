import { isNumber } from '../../values/exact-number';
import { isJsonObject, type Json, type JsonObject, typeOf } from '../../values/json';
import { schemaFault } from '../../values/json-schema';
import { parseJsonText } from '../../values/json-text';

const LEAF = /^(string|number|boolean)(\[\])?$/;

/** A sample can have a field called `type` too, but then has neither of these beside it. */
function isJsonSchema(value: JsonObject): boolean {
  const { type, properties, items } = value;
  return (
    '$schema' in value ||
    (type === 'object' && isJsonObject(properties)) ||
    (type === 'array' && isJsonObject(items))
  );
}

function schemaOfSample(sample: Json | undefined): JsonObject {
  if (Array.isArray(sample))
    return { type: 'array', ...(sample.length > 0 && { items: schemaOfSample(sample[0]) }) };
  if (isJsonObject(sample)) {
    const properties = Object.fromEntries(
      Object.entries(sample).map(([key, child]) => [key, schemaOfSample(child)]),
    );
    return { type: 'object', required: Object.keys(sample), properties };
  }
  if (isNumber(sample) || typeof sample === 'boolean') return { type: typeOf(sample) };
  const [, type = 'string', list] = LEAF.exec(sample ?? '') ?? [];
  return list ? { type: 'array', items: { type } } : { type };
}

/** A step's `jsonSchema`: a JSON Schema or a sample of the shape, as text. Gives the reason if it is neither. */
export function readWitsySchema(written: Json): { schema: JsonObject } | { fault: string } {
  const value = typeof written === 'string' ? parseJsonText(written) : written;
  if (typeof value !== 'object' || value === null) return { fault: 'it is not a JSON object or list' };
  const schema = isJsonObject(value) && isJsonSchema(value) ? value : schemaOfSample(value);
  const fault = schemaFault(schema);
  return fault ? { fault } : { schema };
}
