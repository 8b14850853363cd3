import type { Runnable } from '../definitions/kinds';
import { flatSteps, listsIn, placeSteps, type Step, stepKind } from '../definitions/steps';
import { canonicalJson, childOf, type Json } from '../values/json';
import { freshName } from './names';
import { freshStepId, renameStep } from './steps';

export type Side = 'mine' | 'theirs';
export type Sides = Record<Side | 'base', Runnable>;
export type Rename = [from: string, to: string];

/** One step, by its id on each side that has it. */
type Identity = Record<keyof Sides, string | undefined>;

export function same(a: Json | undefined, b: Json | undefined): boolean {
  return a === undefined || b === undefined ? a === b : canonicalJson(a) === canonicalJson(b);
}

const idsOf = (edited: Runnable): string[] => flatSteps(edited).map(({ id }) => id);
const idsIn = (step: Step): string[] => listsIn(step).flatMap(({ steps }) => steps.map(({ id }) => id));

/** A block or a parallel step that became another kind is a new step, as its lists have nowhere to go. */
function canBecome(was: Step, now: Step): boolean {
  const kinds = [stepKind(was), stepKind(now)];
  return kinds[0] === kinds[1] || !kinds.some((kind) => kind === 'steps' || kind === 'parallel');
}

/** All at once, so that two steps can swap ids. */
function renameAll(edited: Runnable, renames: Rename[]): Runnable {
  const left = renames.filter(([from, to]) => from !== to).map(([from, to]) => ({ from, to }));
  for (let next = left.shift(); next; next = left.shift()) {
    const { from, to } = next;
    const holder = left.find((each) => each.from === to);
    if (holder) {
      holder.from = freshStepId([...(edited.steps ?? []), ...(edited.finally ?? [])], to);
      edited = renameStep(edited, to, holder.from);
    }
    edited = renameStep(edited, from, to);
  }
  return edited;
}

/** The ids that `side` has for the steps of `base`, as far as its recorded renames and unchanged ids tell. */
function knownIds(base: Runnable, side: Runnable, recorded: Rename[]): Map<string, string> {
  const origins = new Map(flatSteps(base).map((step) => [step.id, step]));
  for (const [from, to] of recorded) {
    const origin = origins.get(from);
    origins.delete(from);
    if (origin === undefined) origins.delete(to);
    else origins.set(to, origin);
  }
  return new Map(
    flatSteps(side).flatMap((now): Rename[] => {
      const was = origins.get(now.id);
      return was && canBecome(was, now) ? [[was.id, now.id]] : [];
    }),
  );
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
    (was, now) =>
      same(renameAll({ ...base, steps: [was], finally: [] }, [...ids, [was.id, now.id]]).steps?.[0], now),
    (was, now) => share('description', was, now),
    (was, now) => share(stepKind(was), was, now) && !(was.description && now.description),
    (was, now) => idsIn(was).some((id) => idsIn(now).includes(ids.get(id) ?? '')),
  ];
  const [before, after] = [flatSteps(base), flatSteps(side)];
  for (const alike of likenesses) {
    for (const was of before.filter(({ id }) => !ids.has(id))) {
      const taken = new Set(ids.values());
      const now = after.find(
        (step) => !taken.has(step.id) && stepKind(step) === stepKind(was) && alike(was, step),
      );
      if (now) ids.set(was.id, now.id);
    }
  }
  return ids;
}

/** The id that each step of `before` has in `after`, as far as that can be told. */
export function renamesBetween(before: Runnable, after: Runnable): Map<string, string> {
  return inferIds(before, after, knownIds(before, after, []));
}

/** Those of `ids` that both sides added alike, to the same list. Two that only share an id are both kept. */
function twinsAmong(ids: string[], { mine, theirs }: Omit<Sides, 'base'>, old: Identity[]): string[] {
  const others = new Map(placeSteps(theirs).map((place) => [place.step.id, place]));
  const twins: string[] = [];
  const isOneHolder = (own: string | undefined, other: string | undefined): boolean =>
    own === undefined || other === undefined
      ? own === other
      : (own === other && twins.includes(own)) ||
        old.some((each) => each.mine === own && each.theirs === other);
  for (const { step, list } of placeSteps(mine)) {
    const other = ids.includes(step.id) ? others.get(step.id) : undefined;
    if (!other || !same(step, other.step) || list.path.at(-1) !== other.list.path.at(-1)) continue;
    if (isOneHolder(list.holder?.step.id, other.list.holder?.step.id)) twins.push(step.id);
  }
  return twins;
}

function identitiesOf({ base, mine, theirs }: Sides, recorded: Rename[]): Identity[] {
  const own = inferIds(base, mine, knownIds(base, mine, recorded));
  const other = inferIds(base, theirs, knownIds(base, theirs, []));
  const added = (side: Runnable, ids: Map<string, string>): string[] => {
    const known = new Set(ids.values());
    return idsOf(side).filter((id) => !known.has(id));
  };
  const [ownNew, otherNew] = [added(mine, own), added(theirs, other)];
  const old = idsOf(base).map((id) => ({ base: id, mine: own.get(id), theirs: other.get(id) }));
  const twins = twinsAmong(
    ownNew.filter((id) => otherNew.includes(id)),
    { mine, theirs },
    old,
  );
  return [
    ...otherNew.map((id) => ({ base: undefined, mine: twins.includes(id) ? id : undefined, theirs: id })),
    ...ownNew
      .filter((id) => !twins.includes(id))
      .map((id) => ({ base: undefined, mine: id, theirs: undefined })),
    ...old,
  ];
}

/** The three, changed so that one id means one step in all of them, and the steps of `base` that have a new id. */
export function align(sides: Sides, recorded: Rename[]): Sides & { renamed: Rename[] } {
  const identities = identitiesOf(sides, recorded);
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
  const renamesIn = (edited: keyof Sides): Rename[] =>
    [...names].flatMap(([{ [edited]: from }, to]): Rename[] => (from && from !== to ? [[from, to]] : []));
  const aligned = (edited: keyof Sides): Runnable => renameAll(sides[edited], renamesIn(edited));
  return {
    base: aligned('base'),
    mine: aligned('mine'),
    theirs: aligned('theirs'),
    renamed: renamesIn('base'),
  };
}
