import type { Definition, Runnable } from '../definitions/kinds';
import { flatSteps, type Step, stepKind } from '../definitions/steps';
import { groupBy } from '../values/group';
import { childOf, isJsonObject, type Json, type JsonObject } from '../values/json';
import { align, type Sides, type Rename, same, type Side } from './align';
import { homesOf, inSameOrder, type Outlines } from './homes';
import { type Entry, keyOf, outlineOf } from './outline';
import { withValue } from './paths';

export type { Rename, Side };
type Maybe = Json | undefined;

/** Something that both sides changed, each in its own way. Undefined is a removal. */
export interface Clash {
  /** Names it among the `choices`. */
  key: string;
  /**
   * A step is named by its id, at any depth. `['steps']` is their order, as lists of ids, `['output']` the id of the
   * last, and `['steps', id, 'place']` the list that a step is in, as its path.
   */
  path: string[];
  mine: Maybe;
  theirs: Maybe;
}

/** `first`, with each key that only `second` has after the one that it follows there. */
function weave(first: string[], second: string[]): string[] {
  const order = [...first];
  second.forEach((key, index) => {
    if (!order.includes(key)) order.splice(index && order.indexOf(second[index - 1] ?? '') + 1, 0, key);
  });
  return order;
}

/** The side whose order of keys wins, or undefined if each has moved them in its own way. */
function mover(base: string[], mine: string[], theirs: string[]): Side | undefined {
  if (inSameOrder(mine, theirs) || inSameOrder(base, theirs)) return 'mine';
  return inSameOrder(base, mine) ? 'theirs' : undefined;
}

/** For fields and branches, whose order is not worth a question. */
function weaveKeys(base: string[], mine: string[], theirs: string[]): string[] {
  return mover(base, mine, theirs) === 'theirs' ? weave(theirs, mine) : weave(mine, theirs);
}

type Orders = Record<keyof Sides, string[]>;

class Merger {
  readonly clashes = new Map<string, Clash>();
  /** What each step and list holds after the merge, in no order yet. */
  private readonly held: Map<string | undefined, string[]>;

  constructor(
    private readonly outlines: Outlines,
    private readonly choices: Record<string, Side>,
  ) {
    const homes = homesOf(outlines, (...clash) => this.choose(...clash));
    this.held = groupBy([...homes.keys()], (key) => homes.get(key));
  }

  fields(path: string[], base: Maybe, mine: JsonObject, theirs: JsonObject): JsonObject {
    const keys = weaveKeys(
      Object.keys(isJsonObject(base) ? base : {}),
      Object.keys(mine),
      Object.keys(theirs),
    );
    return Object.fromEntries(
      keys.flatMap((key) => {
        const value = this.value(
          [...path, key],
          childOf(base, key),
          childOf(mine, key),
          childOf(theirs, key),
        );
        return value === undefined ? [] : [[key, value]];
      }),
    );
  }

  /** `path` is that of a list in the outlines. */
  steps(path: string[]): Step[] {
    const idsOf = (keys: string[] = []): string[] => keys.flatMap((key) => this.entry(key).path[1] ?? []);
    const orderIn = (edited: keyof Sides): string[] =>
      idsOf(this.outlines[edited].get(keyOf(path))?.children);
    const orders = { base: orderIn('base'), mine: orderIn('mine'), theirs: orderIn('theirs') };
    const { base, mine, theirs } = orders;
    const moved = mover(base, mine, theirs);
    const first = moved ?? this.choose(path, mine, theirs);
    const held = idsOf(this.held.get(keyOf(path)));
    const woven = first === 'mine' ? weave(mine, theirs) : weave(theirs, mine);
    const ids = held.toSorted((a, b) => woven.indexOf(a) - woven.indexOf(b));
    const steps = ids.map((id) => this.step(['steps', id]));
    const last = this.lastStep(orders, ids, moved ? undefined : first, same(path, ['steps']) ? [] : path);
    return steps.toSorted((a, b) => Number(a.id === last) - Number(b.id === last));
  }

  private entry(key: string): Entry {
    const { base, mine, theirs } = this.outlines;
    return (mine.get(key) ?? theirs.get(key) ?? base.get(key))!;
  }

  private step(path: string[]): Step {
    const key = keyOf(path);
    const [base, mine, theirs] = (['base', 'mine', 'theirs'] as const).map((edited) =>
      this.outlines[edited].get(key),
    );
    const [a, b] = [mine?.step, theirs?.step];
    // The fields of two kinds of step do not mix.
    const step =
      a && b ? this[stepKind(a) === stepKind(b) ? 'value' : 'whole'](path, base?.step, a, b) : (a ?? b);
    return weaveKeys(base?.children ?? [], mine?.children ?? [], theirs?.children ?? [])
      .filter((list) => this.held.get(key)?.includes(list))
      .map((list) => this.entry(list).path)
      .reduce((result, list) => withValue(result, list.slice(path.length), this.steps(list)), step as Step);
  }

  /** The last step gives the output, so a merge never settles by chance which it is. `chosen` is whose order was chosen. */
  private lastStep(
    orders: Orders,
    merged: string[],
    chosen: Side | undefined,
    within: string[],
  ): string | undefined {
    const kept = new Set(merged);
    const lastOf = (edited: keyof Sides): string | undefined => orders[edited].findLast((id) => kept.has(id));
    const ends = { mine: lastOf('mine'), theirs: lastOf('theirs') };
    const woven = merged.at(-1);
    if (!ends.mine || !ends.theirs) return woven;
    if (ends.mine === ends.theirs) return ends.mine;
    const wanted = (['mine', 'theirs'] as const).filter((side) => {
      const isAdded = !orders.base.includes(ends[side] ?? '');
      return chosen ? side === chosen || isAdded : ends[side] !== lastOf('base');
    });
    return wanted.every((side) => ends[side] === woven)
      ? woven
      : ends[this.choose([...within, 'output'], ends.mine, ends.theirs)];
  }

  private value(path: string[], base: Maybe, mine: Maybe, theirs: Maybe): Maybe {
    return isJsonObject(mine) && isJsonObject(theirs)
      ? this.fields(path, base, mine, theirs)
      : this.whole(path, base, mine, theirs);
  }

  private whole(path: string[], base: Maybe, mine: Maybe, theirs: Maybe): Maybe {
    if (same(base, mine)) return theirs;
    if (same(base, theirs) || same(mine, theirs)) return mine;
    return this.choose(path, mine, theirs) === 'mine' ? mine : theirs;
  }

  private choose(path: string[], mine: Maybe, theirs: Maybe): Side {
    const key = keyOf(path);
    this.clashes.set(key, { key, path, mine, theirs });
    return this.choices[key] ?? 'mine';
  }
}

/**
 * Both sides' edits of `base`, by field and by step. A clash with no choice goes to mine. `renames` are the changes
 * of id that were recorded in mine, in order; `renamed` are all that were followed.
 */
export function mergeRunnables(
  { renames = [], ...sides }: Sides & { renames?: Rename[] },
  choices: Record<string, Side> = {},
): { merged: Runnable; clashes: Clash[]; renamed: Rename[] } {
  const { base, mine, theirs, renamed } = align(sides, renames);
  const merger = new Merger(
    { base: outlineOf(base), mine: outlineOf(mine), theirs: outlineOf(theirs) },
    choices,
  );
  const rest = ({ steps, finally: final, ...fields }: Runnable): JsonObject => fields;
  const fields = merger.fields([], rest(base), rest(mine), rest(theirs));
  const [steps, final] = [merger.steps(['steps']), merger.steps(['finally'])];
  const merged = {
    ...fields,
    ...((steps.length > 0 || mine.kind === 'workflow') && { steps }),
    ...(final.length > 0 && { finally: final }),
  } as Runnable;
  const ids = new Set(flatSteps(merged).map(({ id }) => id));
  return { merged, clashes: [...merger.clashes.values()], renamed: renamed.filter(([, id]) => ids.has(id)) };
}

/** As `mergeRunnables`, for any kind. One that has no steps is merged by its fields alone. */
export function mergeDefinitions(
  sides: Record<'base' | Side, Definition>,
  choices: Record<string, Side> = {},
): { merged: Definition; clashes: Clash[] } {
  return mergeRunnables(sides as Sides, choices);
}
