import { z } from 'zod';
import type { JsonObject } from '../values/json';
import { definitionKinds } from './kinds';
import { shorthandOf } from './shorthand';

function allowShorthand({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodType; jsonSchema: object }): void {
  const shorthand = shorthandOf(zodSchema);
  if (!shorthand) return;
  const short = z.toJSONSchema(shorthand.short, { target: 'draft-7' });
  delete short.$schema;
  const long = { ...jsonSchema };
  for (const key of Object.keys(jsonSchema)) Reflect.deleteProperty(jsonSchema, key);
  Object.assign(jsonSchema, { anyOf: [long, short] });
}

/** A field's description is also its row in the manual, whose links lead nowhere from a JSON Schema. */
export function dropLinks({ jsonSchema }: { jsonSchema: { description?: string } }): void {
  jsonSchema.description &&= jsonSchema.description.replace(/\[([^\]]+)\]\([^)]+\)/g, '$1');
}

/** The JSON Schema of a definition file, for editors. It covers shape, shorthand included, and not meaning. */
export function definitionJsonSchema(): JsonObject {
  const definition = z.union(
    Object.values(definitionKinds).map(({ schema }) => schema.extend({ $schema: z.string().optional() })),
  );
  const file = z.union([definition, z.array(definition)]).meta({ title: 'Forge definitions' });
  return z.toJSONSchema(file, {
    target: 'draft-7',
    reused: 'ref',
    override(context) {
      dropLinks(context);
      allowShorthand(context);
    },
  }) as JsonObject;
}
