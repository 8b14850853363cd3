import type { Runnable } from '../definitions/kinds';
import { type Step, stepKind } from '../definitions/steps';
import { canonicalJson, childOf, type Json } from '../values/json';
import { freshName } from './names';
import { freshStepId, renameStep } from './steps';

export type Side = 'mine' | 'theirs';
export type Drafts = Record<Side | 'base', Runnable>;
export type Rename = [from: string, to: string];

/** One step, by its id in each draft that has it. */
type Identity = Record<keyof Drafts, string | undefined>;

export function same(a: Json | undefined, b: Json | undefined): boolean {
  return a === undefined || b === undefined ? a === b : canonicalJson(a) === canonicalJson(b);
}

export const idsOf = ({ steps = [] }: Runnable): string[] => steps.map(({ id }) => id);
export const stepOf = ({ steps }: Runnable, id: string): Step | undefined =>
  steps?.find((step) => step.id === id);

/** All at once, so that two steps can swap ids. */
function renameAll(draft: Runnable, renames: Rename[]): Runnable {
  const left = renames.filter(([from, to]) => from !== to).map(([from, to]) => ({ from, to }));
  for (let next = left.shift(); next; next = left.shift()) {
    const { from, to } = next;
    const holder = left.find((each) => each.from === to);
    if (holder) {
      holder.from = freshStepId([...(draft.steps ?? []), ...(draft.finally ?? [])], to);
      draft = renameStep(draft, to, holder.from);
    }
    draft = renameStep(draft, from, to);
  }
  return draft;
}

/** The ids that `side` has for the steps of `base`, as far as its recorded renames and unchanged ids tell. */
function knownIds(base: Runnable, side: Runnable, recorded: Rename[]): Map<string, string> {
  const origins = new Map(idsOf(base).map((id) => [id, id]));
  for (const [from, to] of recorded) {
    const origin = origins.get(from);
    origins.delete(from);
    if (origin === undefined) origins.delete(to);
    else origins.set(to, origin);
  }
  return new Map([...origins].flatMap(([id, origin]): Rename[] => (stepOf(side, id) ? [[origin, id]] : [])));
}

/**
 * Adds the renames that nobody recorded, surest first. Without this, each would be a removal and an addition.
 * Standing in the same place proves nothing: a step that replaced another does that too.
 */
function inferIds(base: Runnable, side: Runnable, ids: Map<string, string>): Map<string, string> {
  const share = (field: string, was: Step, now: Step): boolean => {
    const value = childOf(was, field);
    return Boolean(value) && value !== true && same(value, childOf(now, field));
  };
  const likenesses: ((was: Step, now: Step) => boolean)[] = [
    (was, now) => same(renameAll({ ...base, steps: [was] }, [...ids, [was.id, now.id]]).steps?.[0], now),
    (was, now) => share('description', was, now),
    (was, now) => share(stepKind(was), was, now) && !(was.description && now.description),
  ];
  for (const alike of likenesses) {
    for (const was of base.steps?.filter(({ id }) => !ids.has(id)) ?? []) {
      const taken = new Set(ids.values());
      const now = side.steps?.find(
        (step) => !taken.has(step.id) && stepKind(step) === stepKind(was) && alike(was, step),
      );
      if (now) ids.set(was.id, now.id);
    }
  }
  return ids;
}

function identitiesOf({ base, mine, theirs }: Drafts, recorded: Rename[]): Identity[] {
  const own = inferIds(base, mine, knownIds(base, mine, recorded));
  const other = inferIds(base, theirs, knownIds(base, theirs, []));
  const added = (side: Runnable, ids: Map<string, string>): string[] => {
    const old = new Set(ids.values());
    return idsOf(side).filter((id) => !old.has(id));
  };
  const [ownNew, otherNew] = [added(mine, own), added(theirs, other)];
  // Two new steps that only share an id are both kept.
  const twins = ownNew.filter((id) => otherNew.includes(id) && same(stepOf(mine, id), stepOf(theirs, id)));
  return [
    ...otherNew.map((id) => ({ base: undefined, mine: twins.includes(id) ? id : undefined, theirs: id })),
    ...ownNew
      .filter((id) => !twins.includes(id))
      .map((id) => ({ base: undefined, mine: id, theirs: undefined })),
    ...idsOf(base).map((id) => ({ base: id, mine: own.get(id), theirs: other.get(id) })),
  ];
}

/** The three, changed so that one id means one step in all of them, and the steps of `base` that have a new id. */
export function align(drafts: Drafts, recorded: Rename[]): Drafts & { renamed: Rename[] } {
  const identities = identitiesOf(drafts, recorded);
  const wanted = ({ base, mine, theirs }: Identity): string =>
    (mine === base ? undefined : mine) ?? theirs ?? base ?? '';
  const isDeleted = ({ base, mine, theirs }: Identity): boolean => Boolean(base && !(mine && theirs));
  const names = new Map<Identity, string>();
  const taken = new Set<string>();
  // Where two want one id, a deleted step gives way.
  for (const identity of identities.toSorted((a, b) => Number(isDeleted(a)) - Number(isDeleted(b)))) {
    const id = wanted(identity);
    const name = taken.has(id) ? freshName(id, [...taken, ...identities.map(wanted)]) : id;
    names.set(identity, name);
    taken.add(name);
  }
  const renamesIn = (draft: keyof Drafts): Rename[] =>
    [...names].flatMap(([{ [draft]: from }, to]): Rename[] => (from && from !== to ? [[from, to]] : []));
  const aligned = (draft: keyof Drafts): Runnable => renameAll(drafts[draft], renamesIn(draft));
  return {
    base: aligned('base'),
    mine: aligned('mine'),
    theirs: aligned('theirs'),
    renamed: renamesIn('base'),
  };
}
