import { diffArrays } from 'diff';
import { type HasSteps, placeSteps, type Step } from '../definitions/steps';
import { canonicalJson, childOf, isJsonObject, type Json, type JsonObject } from '../values/json';
import type { ComparedRow, StepChange } from './review';

/** A step without those that it holds, which are compared by themselves. `within` names the list that it is in. */
function ownFieldsOf(definition: HasSteps<Step>): { id: string; within: string }[] {
  return placeSteps(definition).map(({ step, list }) => ({
    ...step,
    ...('steps' in step && { steps: true }),
    ...('parallel' in step && { parallel: Object.keys(step.parallel) }),
    within: list.holder ? `${list.holder.step.id}/${list.branch ?? ''}` : list.path.join(),
  }));
}

/** The proposed steps that differ, at any depth and in their order, and then the removed ones. */
export function compareSteps(saved: HasSteps<Step>, proposed: HasSteps<Step>): StepChange[] {
  const [before, after] = [ownFieldsOf(saved), ownFieldsOf(proposed)];
  const old = new Map(before.map((step) => [step.id, step]));
  const kept = new Set(after.map(({ id }) => id));
  const moves = diffArrays([...old.keys()], [...kept]).filter(({ added }) => added);
  const moved = new Set(moves.flatMap(({ value }) => value));
  const written = (step: object, field: string): string => canonicalJson([childOf(step, field) ?? []]);

  const present = after.flatMap((step): StepChange[] => {
    const was = old.get(step.id);
    if (!was) return [{ id: step.id, change: 'new', fields: [] }];
    const names = [...new Set([...Object.keys(step), ...Object.keys(was)])];
    const fields = names.filter(
      (field) => field !== 'within' && written(was, field) !== written(step, field),
    );
    if (moved.has(step.id) || was.within !== step.within) fields.push('order');
    return fields.length > 0 ? [{ id: step.id, change: 'changed', fields }] : [];
  });
  const removed = before.filter(({ id }) => !kept.has(id));
  return [...present, ...removed.map(({ id }): StepChange => ({ id, change: 'removed', fields: [] }))];
}

function inWords(value: Json | undefined): string | null {
  if (value === undefined) return null;
  const line = (part: Json): string => (typeof part === 'string' ? part : JSON.stringify(part));
  if (Array.isArray(value)) return value.map(line).join('\n');
  if (!isJsonObject(value)) return line(value);
  return Object.entries(value)
    .map(([key, part]) => `${key}: ${line(part)}`)
    .join('\n');
}

/** A row for each of `labels`, then one for any other field that either has, so that none is saved unseen. */
export function compareFields(
  before: JsonObject | null,
  after: JsonObject | null,
  labels: Record<string, string>,
): ComparedRow[] {
  const fields = new Set([labels, before, after].flatMap((each) => Object.keys(each ?? {})));
  fields.delete('kind');
  return [...fields].map((field) => ({
    label:
      labels[field] ??
      field
        .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
        .replace(/^./, (letter) => letter.toUpperCase()),
    now: inWords(before?.[field]),
    proposed: inWords(after?.[field]),
  }));
}
