import { z } from 'zod';
import { isJsonObject, type JsonObject } from '../../values/json';
import { closest, didYouMean } from '../../values/suggest';
import type { Finding, Path } from '../parts';
import { shorthandOf } from '../shorthand';
import { STEP_KINDS, type StepKind, stepKinds, stepSchema, UNDO_KINDS } from '../steps';
import { common, heading, undo, UNDO_OPTIONS } from '../steps/common';
import { messageFor } from './messages';

type Schema = z.core.$ZodType;
type Shape = Record<string, Schema>;

const jsonFields = z.looseObject({});
const ACTIONS: StepKind[] = STEP_KINDS.filter((kind) => kind !== 'approval');

function isShort(schema: Schema, value: unknown): boolean {
  return shorthandOf(schema)?.short.safeParse(value).success ?? false;
}

/** Whether this is the option of a union that the writer was aiming at. */
function isMeant(option: Schema, value: unknown): boolean {
  if (option instanceof z.ZodObject) return isJsonObject(value);
  if (option instanceof z.ZodArray) return Array.isArray(value);
  return isShort(option, value) || z.safeParse(option, value).success;
}

function hasRequiredKeys(option: Schema, value: unknown): boolean {
  const fields = option instanceof z.ZodObject ? Object.entries<Schema>(option.shape) : [];
  return fields.every(([key, field]) => field instanceof z.ZodOptional || key in (value as object));
}

/** Text that is the only other choice than a mapping has its own words for what is wrong with it. */
function meantOption(options: readonly Schema[], value: unknown): Schema | undefined {
  const [only, ...more] = options.filter((option) => !(option instanceof z.ZodObject));
  const fallback = more.length === 0 && only instanceof z.ZodString ? only : undefined;
  const meant = options.filter((option) => isMeant(option, value));
  return meant.find((option) => hasRequiredKeys(option, value)) ?? meant[0] ?? fallback;
}

/**
 * Follows a value down its schema field by field, where zod would give up on the whole. It expands shorthand,
 * puts fields in the schema's order, and leaves undefined in place of whatever is invalid.
 */
class ShapeReader {
  readonly findings: Finding[] = [];

  read(schema: Schema, written: unknown, path: Path): unknown {
    if (schema instanceof z.ZodOptional) return this.read(schema.unwrap(), written, path);
    const value = isShort(schema, written) ? shorthandOf(schema)?.expand(written) : written;
    if (isJsonObject(value)) {
      if (schema === stepSchema) return this.step(value, path);
      if (schema === undo) return this.undo(value, path);
      if (schema instanceof z.ZodObject) return this.fields(schema.shape, value, path);
      if (schema instanceof z.ZodRecord) return this.record(schema, value, path);
    }
    if (schema instanceof z.ZodArray && Array.isArray(value)) {
      // Only its length is in question here.
      const items = z
        .array(z.unknown())
        .check(...((schema.def.checks ?? []) as z.core.$ZodCheck<unknown[]>[]));
      if (!this.passes(items, value, path)) return undefined;
      return value.map((item, index) => this.read(schema.element, item, [...path, index]));
    }
    // Such a union would name every kind of step as "a mapping of fields".
    if (schema === stepSchema) return void this.passes(jsonFields, value, path);
    const meant = schema instanceof z.ZodUnion && meantOption(schema.options, value);
    if (meant) return this.read(meant, value, path);
    return this.passes(schema, value, path) ? value : undefined;
  }

  private fail(path: Path, message: string): void {
    this.findings.push({ severity: 'error', path, message });
  }

  private passes(schema: Schema, value: unknown, path: Path): boolean {
    const issue = z.safeParse(schema, value, { error: messageFor }).error?.issues[0];
    if (issue) this.fail(path, issue.message);
    return !issue;
  }

  private record({ keyType, valueType }: z.ZodRecord, value: JsonObject, path: Path): unknown {
    const entries = Object.entries(value).map(([key, child]) => {
      this.passes(keyType, key, [...path, key]);
      return [key, this.read(valueType, child, [...path, key])];
    });
    return Object.fromEntries(entries);
  }

  private fields(shape: Shape, value: JsonObject, path: Path, hint?: (key: string) => string): unknown {
    const absent = Object.keys(shape).filter((key) => value[key] === undefined);
    const misspelt = new Set<string | undefined>();
    for (const key of Object.keys(value).filter((written) => !Object.hasOwn(shape, written))) {
      const advice = hint?.(key);
      if (!advice) misspelt.add(closest(key, absent));
      const pasted = key.includes('\u00a0') ? ': replace the no-break spaces with ordinary ones' : '';
      this.fail([...path, key], `unknown field "${key}"${advice || pasted || didYouMean(key, absent)}`);
    }
    const unchecked: Record<string, unknown> = {};
    for (const [key, schema] of Object.entries(shape)) {
      if (value[key] !== undefined) unchecked[key] = this.read(schema, value[key], [...path, key]);
      else if (misspelt.has(key)) unchecked[key] = undefined;
      else if (!(schema instanceof z.ZodOptional)) this.fail([...path, key], `"${key}" is required`);
    }
    return unchecked;
  }

  private undo(value: JsonObject, path: Path): unknown {
    const [kind, extra] = UNDO_KINDS.filter((each) => each in value);
    if (!kind || extra) return void this.fail(path, `an undo is one action: one of ${UNDO_KINDS.join(', ')}`);
    const isLeftOut = (key: string): boolean =>
      Object.hasOwn({ ...heading, ...common }, key) && !UNDO_OPTIONS.includes(key);
    const shape = Object.entries(stepKinds[kind].schema.shape as Shape).filter(([key]) => !isLeftOut(key));
    return this.fields(Object.fromEntries(shape), value, path, (key) =>
      isLeftOut(key) ? `: besides its action, an undo takes only ${UNDO_OPTIONS.join(', ')}` : '',
    );
  }

  private step(value: JsonObject, path: Path): unknown {
    const keys = Object.keys(value);
    const actions = ACTIONS.filter((kind) => kind in value);
    const shared: Shape = { ...heading, ...common };
    const strangers = keys.filter((key) => !Object.hasOwn(shared, key));
    const kind: StepKind | undefined =
      actions[0] ??
      strangers.map((key) => closest(key, ACTIONS)).find(Boolean) ??
      ('approval' in value ? 'approval' : undefined);

    if (!kind) this.fail(path, `a step needs one of ${STEP_KINDS.join(', ')}`);
    for (const extra of actions.slice(1)) {
      this.fail([...path, extra], `a step does one thing, and this one has both "${kind}" and "${extra}"`);
    }
    const shapes = (actions.length > 1 ? actions : kind ? [kind] : []).map(
      (each) => stepKinds[each].schema.shape,
    );
    return this.fields(Object.assign({}, ...shapes, kind ? {} : shared) as Shape, value, path, (key) => {
      if (key === 'when') return ': plain words go under "stop" or "goto", and a step itself takes "if"';
      if (key === 'else') return ': follow this step with one that has the opposite "if"';
      const owner = ACTIONS.find((action) => Object.hasOwn(stepKinds[action].schema.shape, key));
      return owner ? `: it belongs to a step with "${owner}"` : '';
    });
  }
}

export function readShape(schema: Schema, value: unknown): { unchecked: unknown; findings: Finding[] } {
  const reader = new ShapeReader();
  return { unchecked: reader.read(schema, value, []), findings: reader.findings };
}
