import type { Runnable } from '../definitions/kinds';
import { type Step, stepKind } from '../definitions/steps';
import { childOf, isJsonObject, type Json, type JsonObject } from '../values/json';
import { align, type Drafts, idsOf, type Rename, same, type Side, stepOf } from './align';

export type { Rename, Side };
type Maybe = Json | undefined;

/** Something that both sides changed, each in its own way. Undefined is a removal. */
export interface Clash {
  /** Names it among the `choices`. */
  key: string;
  /** A step is named by its id. `['steps']` is their order, as lists of ids, and `['output']` the id of the last. */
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
  const agree = (a: string[], b: string[]): boolean => {
    const [inA, inB] = [new Set(a), new Set(b)];
    return same(
      a.filter((key) => inB.has(key)),
      b.filter((key) => inA.has(key)),
    );
  };
  if (agree(mine, theirs) || agree(base, theirs)) return 'mine';
  return agree(base, mine) ? 'theirs' : undefined;
}

/** A step's path is its id at any depth, as ids are unique. */
function isListOfSteps([root, , field, ...rest]: string[]): boolean {
  if (root !== 'steps') return root === 'finally';
  return field === 'steps' ? rest.length === 0 : field === 'parallel' && rest.length === 1;
}

function asDraft(list: Maybe): Runnable {
  return { kind: 'workflow', name: '', steps: Array.isArray(list) ? (list as Step[]) : [] };
}

class Merger {
  readonly clashes: Clash[] = [];

  constructor(private readonly choices: Record<string, Side>) {}

  fields(path: string[], base: Maybe, mine: JsonObject, theirs: JsonObject): JsonObject {
    const [own, other] = [Object.keys(mine), Object.keys(theirs)];
    const first = mover(Object.keys(isJsonObject(base) ? base : {}), own, other);
    const keys = first === 'theirs' ? weave(other, own) : weave(own, other);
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

  /** `within` is the path of a block's, a branch's or the `finally` list. */
  steps(base: Runnable, mine: Runnable, theirs: Runnable, within?: string[]): Step[] {
    const [own, other] = [idsOf(mine), idsOf(theirs)];
    const moved = mover(idsOf(base), own, other);
    const first = moved ?? this.choose(within ?? ['steps'], own, other);
    const steps = (first === 'mine' ? weave(own, other) : weave(other, own)).flatMap((id) => {
      const [was, a, b] = [stepOf(base, id), stepOf(mine, id), stepOf(theirs, id)];
      // The fields of two kinds of step do not mix.
      const alike = a && b && stepKind(a) === stepKind(b);
      return (this[alike ? 'value' : 'whole'](['steps', id], was, a, b) as Step | undefined) ?? [];
    });
    const last = this.lastStep({ base, mine, theirs }, steps, moved ? undefined : first, within);
    return steps.toSorted((a, b) => Number(a.id === last) - Number(b.id === last));
  }

  /** The last step gives the output, so a merge never settles by chance which it is. `chosen` is whose order was chosen. */
  private lastStep(
    drafts: Drafts,
    merged: Step[],
    chosen: Side | undefined,
    within: string[] = [],
  ): string | undefined {
    const kept = new Set(merged.map(({ id }) => id));
    const lastOf = (draft: keyof Drafts): string | undefined =>
      idsOf(drafts[draft]).findLast((id) => kept.has(id));
    const ends = { mine: lastOf('mine'), theirs: lastOf('theirs') };
    const woven = merged.at(-1)?.id;
    if (!ends.mine || !ends.theirs) return woven;
    if (ends.mine === ends.theirs) return ends.mine;
    const wanted = (['mine', 'theirs'] as const).filter((side) => {
      const isAdded = !stepOf(drafts.base, ends[side] ?? '');
      return chosen ? side === chosen || isAdded : ends[side] !== lastOf('base');
    });
    return wanted.every((side) => ends[side] === woven)
      ? woven
      : ends[this.choose([...within, 'output'], ends.mine, ends.theirs)];
  }

  private value(path: string[], base: Maybe, mine: Maybe, theirs: Maybe): Maybe {
    if (isListOfSteps(path) && Array.isArray(mine) && Array.isArray(theirs)) {
      const [was, own, other] = [asDraft(base), asDraft(mine), asDraft(theirs)];
      // Two new steps that share an id may be two steps.
      const isAmbiguous = idsOf(own).some((id) => !stepOf(was, id) && stepOf(other, id));
      if (!isAmbiguous) return this.steps(was, own, other, path);
    }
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
    const key = JSON.stringify(path);
    this.clashes.push({ key, path, mine, theirs });
    return this.choices[key] ?? 'mine';
  }
}

/**
 * Both sides' edits of `base`, by field and by step. A clash with no choice goes to mine. `renames` are the changes
 * of id that were recorded in mine, in order; `renamed` are all that were followed.
 */
export function mergeDrafts(
  { renames = [], ...drafts }: Drafts & { renames?: Rename[] },
  choices: Record<string, Side> = {},
): { merged: Runnable; clashes: Clash[]; renamed: Rename[] } {
  const { base, mine, theirs, renamed } = align(drafts, renames);
  const merger = new Merger(choices);
  const rest = ({ steps, ...fields }: Runnable): JsonObject => fields;
  const fields = merger.fields([], rest(base), rest(mine), rest(theirs));
  const steps = merger.steps(base, mine, theirs);
  const merged = steps.length > 0 || mine.kind === 'workflow' ? { ...fields, steps } : fields;
  const followed = renamed.filter(([, id]) => steps.some((step) => step.id === id));
  return { merged: merged as Runnable, clashes: merger.clashes, renamed: followed };
}
