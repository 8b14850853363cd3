import type { z } from 'zod';
import { header } from '../../libs/domain/src/definitions/fields';
import { definitionKinds } from '../../libs/domain/src/definitions/kinds';
import { runnable } from '../../libs/domain/src/definitions/kinds/runnable';
import { triggerHead, triggerTail } from '../../libs/domain/src/definitions/kinds/trigger';
import { stepKinds } from '../../libs/domain/src/definitions/steps';
import { common, heading } from '../../libs/domain/src/definitions/steps/common';
import type { Blocks } from './blocks';
import { describeValue, descriptionOf, insideOf } from './field-values';
import { asCell, code, table } from './markdown';

type Shape = Record<string, z.ZodType>;

interface Field {
  /** Such as `model.price.input`. */
  path: string;
  schema: z.ZodType;
}

const PREFIX = 'fields: ';

/** Every field, once: those that several kinds share are under a name of their own. */
function allFields(): Field[] {
  const fields: Field[] = [];
  const seen = new Set<Shape>();
  const add = (prefix: string, shape: Shape, without: Shape[] = []): void => {
    if (seen.has(shape)) return;
    seen.add(shape);
    for (const [key, schema] of Object.entries(shape)) {
      if (key === 'kind' || without.some((shared) => shared[key] === schema)) continue;
      const path = `${prefix}.${key}`;
      const inside = insideOf(schema);
      // An object that is only the sum of its fields needs no row.
      if (descriptionOf(schema) || inside.length === 0) fields.push({ path, schema });
      for (const inner of inside) add(path + inner.step, inner.shape);
    }
  };
  const trigger = { ...triggerHead, ...triggerTail };
  add('definition', header);
  // First, so that the rows of `params` are the model's.
  add('model', definitionKinds.model.schema.shape, [header]);
  add('runnable', runnable, [header]);
  add('trigger', trigger, [header]);
  for (const [kind, { schema }] of Object.entries(definitionKinds)) {
    const isRunnable = kind === 'agent' || kind === 'workflow';
    add(kind, schema.shape, [isRunnable ? runnable : header, trigger]);
  }
  add('step', { ...heading, ...common });
  for (const [kind, { schema }] of Object.entries(stepKinds)) {
    const shape: Shape = (schema as z.ZodObject<Shape>).shape;
    const action = shape[kind];
    if (action && kind !== 'approval') add('action', { [kind]: action, ...shape }, [heading, common]);
  }
  return fields;
}

/** A page asks for the fields under a path. Each field goes to the block with the longest such path. */
export function fieldBlocks(asked: string[]): Blocks {
  const prefixes = asked.flatMap((name) => (name.startsWith(PREFIX) ? name.slice(PREFIX.length) : []));
  prefixes.sort((a, b) => b.length - a.length);
  const rowsOf = new Map<string, string[][]>();
  for (const { path, schema } of allFields()) {
    const prefix = prefixes.find((each) => path.startsWith(`${each}.`)) ?? path.slice(0, path.indexOf('.'));
    // A step has one of the actions, and so needs none in particular.
    const isRequired = schema._zod.optin !== 'optional' && prefix !== 'action';
    const value = describeValue(schema) + (isRequired ? ', required' : '');
    const row = [code(path.slice(prefix.length + 1)), value, asCell(descriptionOf(schema))];
    rowsOf.set(prefix, [...(rowsOf.get(prefix) ?? []), row]);
  }
  return new Map(
    [...rowsOf].map(([prefix, rows]) => [PREFIX + prefix, table(['Field', 'Takes', 'Meaning'], rows)]),
  );
}
