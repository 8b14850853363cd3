import { z } from 'zod';
import { DURATION_PATTERN } from '../../libs/domain/src/values/duration';
import { anyOf, code } from './markdown';

interface Inside {
  /** What leads from the field to this object: nothing, `[]` for the items of a list, or `.NAME` for those of a map. */
  step: string;
  shape: Record<string, z.ZodType>;
}

/** Such an object is a value like any other, and its fields are explained once, in words. */
function nameOfValue({ shape }: z.ZodObject): string | undefined {
  if ('secret' in shape) return 'a secret';
  return 'file' in shape && 'mediaType' in shape ? 'a file' : undefined;
}

/** The objects that a field can hold, whose own fields get rows. Steps have tables of their own. */
export function insideOf(schema: z.core.$ZodType, step = ''): Inside[] {
  if (schema instanceof z.ZodOptional) return insideOf(schema.unwrap(), step);
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option) => insideOf(option, step));
  if (schema instanceof z.ZodArray) return insideOf(schema.element, `${step}[]`);
  if (schema instanceof z.ZodRecord) return insideOf(schema.valueType, `${step}.NAME`);
  return schema instanceof z.ZodObject && !nameOfValue(schema) ? [{ step, shape: schema.shape }] : [];
}

export function descriptionOf(schema: z.ZodType): string | undefined {
  return (
    schema.description ??
    (schema instanceof z.ZodOptional ? descriptionOf(schema.unwrap() as z.ZodType) : undefined)
  );
}

/** What a field takes, in a few words. */
export function describeValue(schema: z.core.$ZodType): string {
  return anyOf(choicesOf(schema));
}

function choicesOf(schema: z.core.$ZodType): string[] {
  if (schema instanceof z.ZodOptional) return choicesOf(schema.unwrap());
  if (schema instanceof z.ZodUnion) return schema.options.flatMap(choicesOf);
  if (schema instanceof z.ZodEnum) return schema.options.map(String).map(code);
  if (schema instanceof z.ZodLiteral) return [...schema.values].map(String).map(code);
  if (schema instanceof z.ZodBoolean) return ['`true`', '`false`'];
  if (schema instanceof z.ZodNumber) return [describeNumber(schema)];
  if (schema instanceof z.ZodObject) return [nameOfValue(schema) ?? 'an object'];
  if (schema instanceof z.ZodRecord) return ['an object'];
  if (schema instanceof z.ZodArray) {
    const { element } = schema;
    if (element instanceof z.ZodLazy) return ['steps'];
    return [element instanceof z.ZodEnum ? `a list of ${describeValue(element)}` : 'a list'];
  }
  if (schema instanceof z.ZodURL) return ['an address'];
  if (schema._zod.def.type !== 'string') return ['any value'];
  const isDuration = schema._zod.def.checks?.some(
    (check) => check instanceof z.core.$ZodCheckRegex && check._zod.def.pattern === DURATION_PATTERN,
  );
  return [isDuration ? 'a duration' : 'text'];
}

function describeNumber({ isInt, minValue, maxValue }: z.ZodNumber): string {
  const noun = isInt ? 'a whole number' : 'a number';
  if (maxValue === null || maxValue >= Number.MAX_SAFE_INTEGER) return noun;
  return `${noun} ${minValue && minValue > 1 ? `from ${minValue} ` : 'up '}to ${maxValue.toLocaleString('en-US')}`;
}
