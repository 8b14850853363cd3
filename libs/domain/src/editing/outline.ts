import type { Runnable } from '../definitions/kinds';
import { listsIn, placeSteps, type Step, stepKind } from '../definitions/steps';
import type { Json } from '../values/json';

/** A step or a list of steps. */
export interface Entry {
  /** `['steps', id]` for a step at any depth, with the field or the branch after it for a list in that step. */
  path: string[];
  /** A step's list, or a list's step. A definition's own two lists have none. */
  parent: string | undefined;
  children: string[];
  /** With all that it holds. */
  whole: Json;
  /** Without the steps that it holds. Undefined for a list. */
  step?: Step;
}

/** A definition's tree of steps laid flat, by keys that a move does not change. */
export type Outline = Map<string, Entry>;

export const keyOf = (path: string[]): string => JSON.stringify(path);

function emptied(step: Step): Step {
  const kind = stepKind(step);
  if (kind === 'steps') return { ...step, steps: [] };
  return kind === 'parallel' ? { ...step, parallel: {} } : step;
}

export function outlineOf(edited: Runnable): Outline {
  const outline: Outline = new Map();
  const add = (entry: Omit<Entry, 'children'>): void => {
    const key = keyOf(entry.path);
    if (outline.has(key)) return;
    outline.set(key, { ...entry, children: [] });
    if (entry.parent) outline.get(entry.parent)?.children.push(key);
  };
  for (const root of ['steps', 'finally'] as const)
    add({ path: [root], parent: undefined, whole: edited[root] ?? [] });
  for (const { step, list } of placeSteps(edited)) {
    const { holder } = list;
    const home = holder ? ['steps', holder.step.id, ...list.path.slice(holder.path.length)] : list.path;
    const path = ['steps', step.id];
    add({ path, parent: keyOf(home.map(String)), whole: step, step: emptied(step) });
    for (const inner of listsIn(step))
      add({ path: [...path, ...inner.path.map(String)], parent: keyOf(path), whole: inner.steps });
  }
  return outline;
}

/** The entry and those around it, nearest first. */
export function lineOf(outline: Outline, key: string | undefined): string[] {
  return key === undefined ? [] : [key, ...lineOf(outline, outline.get(key)?.parent)];
}
