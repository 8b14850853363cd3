import { didYouMean, isJsonObject, type Json, type JsonObject } from '@forge/domain';
import { badUsage } from '../failure';
import type { Pair } from '../input/options';
import { table } from '../terminal/table';
import { safeJson, type Text } from '../terminal/text';
import { applyEdits } from './edits';

interface Field {
  name: string;
  schema: JsonObject;
  required: boolean;
}

function fieldsOf({ properties, required }: JsonObject): Field[] {
  return Object.entries(isJsonObject(properties) ? properties : {}).map(([name, schema]) => ({
    name,
    schema: isJsonObject(schema) ? schema : {},
    required: Array.isArray(required) && required.includes(name),
  }));
}

/** Whether a `--set` names one of the form's fields, or a path inside one. */
export function isOfForm(form: JsonObject, [path]: Pair): boolean {
  return fieldsOf(form).some(({ name }) => path === name || path.startsWith(`${name}.`));
}

export function fillForm(form: JsonObject, values: JsonObject, edits: Pair[]): JsonObject {
  const isOpen = form.additionalProperties || form.patternProperties;
  const [slip] = edits.find((edit) => !isOpen && !isOfForm(form, edit)) ?? [];
  if (slip === undefined) return applyEdits(values, form, edits);
  const names = fieldsOf(form).map(({ name }) => name);
  throw badUsage(
    `The form has no field "${slip}"${didYouMean(slip, names) || `: choose from ${names.join(', ')}.`}`,
  );
}

/** The options that `approve` cannot do without. */
export function neededOptions(form: JsonObject, values: JsonObject): string[] {
  return fieldsOf(form)
    .filter(({ name, required }) => required && !Object.hasOwn(values, name))
    .map(({ name }) => `--set ${/^[\w.-]+$/.test(name) ? name : 'NAME'}=VALUE`);
}

function words(value: Json | undefined): string {
  if (value === undefined) return '';
  return typeof value === 'string' ? value : safeJson(value);
}

function takes({ enum: choices, type, format, minimum, maximum }: JsonObject): string {
  if (Array.isArray(choices)) return choices.map(words).join(' | ');
  return [
    words(format) || [type].flat().map(words).join(' | '),
    minimum === undefined ? '' : ` from ${words(minimum)}`,
    maximum === undefined ? '' : ` up to ${words(maximum)}`,
  ].join('');
}

export function formView(form: JsonObject, values: JsonObject): Text {
  return table(fieldsOf(form), {
    FIELD: ({ name, required }) => (required ? `${name} (required)` : name),
    TAKES: ({ schema }) => takes(schema),
    VALUE: ({ name }) => (Object.hasOwn(values, name) ? safeJson(values[name]) : ''),
    MEANING: ({ schema }) => [schema.title, schema.description].filter(Boolean).map(words).join(': '),
  });
}
