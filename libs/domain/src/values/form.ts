import { isJsonObject, type JsonObject } from './json';
import { schemaProblems } from './json-schema';
import { didYouMean } from './suggest';

function fieldsOf(form: JsonObject): JsonObject {
  return isJsonObject(form.properties) ? form.properties : {};
}

export function formDefaults(form: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(fieldsOf(form)).flatMap(([name, field]) =>
      isJsonObject(field) && field.default !== undefined ? [[name, field.default]] : [],
    ),
  );
}

/** A value that the form does not ask for is taken for a slip, unless the schema allows others. */
export function formProblems(form: JsonObject, values: JsonObject): string[] {
  const names = Object.keys(fieldsOf(form));
  const open = Boolean(form.additionalProperties) || 'patternProperties' in form;
  const unknown = open ? [] : Object.keys(values).filter((name) => !names.includes(name));
  return [
    ...unknown.slice(0, 20).map((name) => `the form has no field "${name}"${didYouMean(name, names)}`),
    ...schemaProblems(form, values),
  ];
}
