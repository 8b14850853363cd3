import { groupBy } from '../../values/group';
import { isJsonObject } from '../../values/json';
import type { Path } from '../parts';

// Steps hold steps. These walk them in reading order, and take unchecked ones too, in which anything may be missing.

/** A list of steps that run in order: a definition's, its `finally`, a block's or a branch's. */
export interface StepList<S> {
  path: Path;
  steps: S[];
  /** The block or the parallel step that holds it. */
  holder?: PlacedStep<S>;
  branch?: string;
}

export interface PlacedStep<S> {
  step: S;
  path: Path;
  list: StepList<S>;
  index: number;
}

export interface HasSteps<S> {
  steps?: readonly (S | undefined)[];
  finally?: readonly (S | undefined)[];
}

/** The lists directly in a step, with paths from that step. Empty unless it is a block or has branches. */
export function listsIn<S extends object>(step: S): StepList<S>[] {
  const { steps, parallel } = step as { steps?: unknown; parallel?: unknown };
  const lists = isJsonObject(parallel)
    ? Object.entries(parallel).map(([branch, list]) => ({ path: ['parallel', branch], steps: list, branch }))
    : [{ path: ['steps'], steps }];
  return lists.filter((list) => Array.isArray(list.steps)) as StepList<S>[];
}

function withInnerLists<S extends object>(list: StepList<S>): StepList<S>[] {
  const inner = placesIn(list).flatMap((holder) =>
    listsIn(holder.step).map((each) => ({ ...each, path: [...holder.path, ...each.path], holder })),
  );
  return [list, ...inner.flatMap(withInnerLists)];
}

function placesIn<S extends object>(list: StepList<S>): PlacedStep<S>[] {
  return list.steps.flatMap((step, index) =>
    isJsonObject(step) ? { step, path: [...list.path, index], list, index } : [],
  );
}

/** Every list of a definition, at any depth. */
export function stepListsOf<S extends object>(definition: HasSteps<S>): StepList<S>[] {
  return (['steps', 'finally'] as const).flatMap((field) => {
    const steps = definition[field];
    return Array.isArray(steps) ? withInnerLists({ path: [field], steps: steps as S[] }) : [];
  });
}

/** Every step of a definition with its place. A step comes before those that it holds. */
export function placeSteps<S extends object>(definition: HasSteps<S>): PlacedStep<S>[] {
  const lists = groupBy(stepListsOf(definition), ({ holder }) => holder?.path.join('/'));
  const within = (holder?: PlacedStep<S>): PlacedStep<S>[] =>
    (lists.get(holder?.path.join('/')) ?? []).flatMap(placesIn).flatMap((place) => [place, ...within(place)]);
  return within();
}

/** Every step of a definition, in the order in which they are numbered. */
export function flatSteps<S extends object>(definition: HasSteps<S>): S[] {
  return placeSteps(definition).map(({ step }) => step);
}

/** The steps around this one, nearest first. */
export function holdersOf<S>({ list: { holder } }: PlacedStep<S>): PlacedStep<S>[] {
  return holder ? [holder, ...holdersOf(holder)] : [];
}

/** A step reads those of its own list and of the lists around it, and `finally` reads the definition's own. */
export function canRead<S>(reader: PlacedStep<S>, { list }: PlacedStep<S>): boolean {
  const isOwn = list.holder === undefined && list.path[0] === 'steps';
  return isOwn || list.path.every((key, index) => reader.path[index] === key);
}

/** The innermost of these steps that has the field at `path`. */
export function placeOfField<S>(places: PlacedStep<S>[], path: Path): PlacedStep<S> | undefined {
  return places.findLast((place) => place.path.every((key, index) => path[index] === key));
}

/** The path that a field of any step, or of its `undo`, would have if that were one of the definition's own steps. */
export function asOwnStepPath<Key extends string | number>(path: Key[]): (Key | string)[] {
  const [root, index, field, ...rest] = path;
  if ((root !== 'steps' && root !== 'finally') || index === undefined || field === undefined) return path;
  if (field === 'steps' && rest.length > 0) return asOwnStepPath(['steps', ...rest]);
  if (field === 'parallel' && rest.length > 1) return asOwnStepPath(['steps', ...rest.slice(1)]);
  return ['steps', index, ...(field === 'undo' ? [] : [field]), ...rest];
}
