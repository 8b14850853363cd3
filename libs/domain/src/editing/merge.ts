import type { Runnable } from '../definitions/kinds';
import { type Step, stepKind } from '../definitions/steps';
import { canonicalJson, childOf, isJsonObject, type Json, type JsonObject } from '../values/json';
import { freshStepId, renameStep } from './steps';

export type Side = 'mine' | 'theirs';
type Maybe = Json | undefined;

/** Something that both sides changed, each in its own way. Undefined is a removal. */
export interface Clash {
  /** Names it among the `choices`. */
  key: string;
  /** A step is named by its id. `['steps']` is their order, and the values are then lists of ids. */
  path: string[];
  mine: Maybe;
  theirs: Maybe;
}

function same(a: Maybe, b: Maybe): boolean {
  return a === undefined || b === undefined ? a === b : canonicalJson(a) === canonicalJson(b);
}

const idsOf = ({ steps = [] }: Runnable): string[] => steps.map(({ id }) => id);
const stepOf = ({ steps }: Runnable, id: string): Step | undefined => steps?.find((step) => step.id === id);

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

/** Steps that one side gave a new id and left otherwise alone. Without this, each would be a removal. */
function renamesOf(base: Runnable, side: Runnable, other: Runnable): [string, string][] {
  const added = idsOf(side).filter((id) => !stepOf(base, id) && !stepOf(other, id));
  const pairs = new Map<string, string>();
  let renamed = base;
  for (const from of idsOf(base).filter((id) => !stepOf(side, id) && stepOf(other, id))) {
    const alone: Runnable = { ...renamed, steps: renamed.steps?.filter(({ id }) => id === from) ?? [] };
    const to = added.find(
      (id) => !pairs.has(id) && same(renameStep(alone, from, id).steps?.[0], stepOf(side, id)),
    );
    if (to === undefined) continue;
    pairs.set(to, from);
    renamed = renameStep(renamed, from, to);
  }
  return [...pairs].map(([to, from]) => [from, to]);
}

/** The three, changed so that one id means one step in all of them. */
function align(base: Runnable, mine: Runnable, theirs: Runnable): [Runnable, Runnable, Runnable] {
  for (const [from, to] of renamesOf(base, mine, theirs))
    [base, theirs] = [renameStep(base, from, to), renameStep(theirs, from, to)];
  for (const [from, to] of renamesOf(base, theirs, mine))
    [base, mine] = [renameStep(base, from, to), renameStep(mine, from, to)];
  // Two new steps that happen to share an id are both kept.
  for (const id of idsOf(mine)) {
    const twin = stepOf(theirs, id);
    if (stepOf(base, id) || !twin || same(twin, stepOf(mine, id))) continue;
    const all = [base, mine, theirs].flatMap(({ steps = [] }) => steps);
    mine = renameStep(mine, id, freshStepId(all, id));
  }
  return [base, mine, theirs];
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

  steps(base: Runnable, mine: Runnable, theirs: Runnable): Step[] {
    const [own, other] = [idsOf(mine), idsOf(theirs)];
    const first = mover(idsOf(base), own, other) ?? this.choose(['steps'], own, other);
    return (first === 'mine' ? weave(own, other) : weave(other, own)).flatMap((id) => {
      const [was, a, b] = [stepOf(base, id), stepOf(mine, id), stepOf(theirs, id)];
      // The fields of two kinds of step do not mix.
      const alike = a && b && stepKind(a) === stepKind(b);
      return (this[alike ? 'value' : 'whole'](['steps', id], was, a, b) as Step | undefined) ?? [];
    });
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
    const key = JSON.stringify(path);
    this.clashes.push({ key, path, mine, theirs });
    return this.choices[key] ?? 'mine';
  }
}

/** Both sides' edits of `base`, by field and by step id. A clash with no choice goes to mine. */
export function mergeDrafts(
  drafts: Record<Side | 'base', Runnable>,
  choices: Record<string, Side> = {},
): { merged: Runnable; clashes: Clash[] } {
  const [base, mine, theirs] = align(drafts.base, drafts.mine, drafts.theirs);
  const merger = new Merger(choices);
  const rest = ({ steps, ...fields }: Runnable): JsonObject => fields;
  const fields = merger.fields([], rest(base), rest(mine), rest(theirs));
  const steps = merger.steps(base, mine, theirs);
  const merged = steps.length > 0 || mine.kind === 'workflow' ? { ...fields, steps } : fields;
  return { merged: merged as Runnable, clashes: merger.clashes };
}
