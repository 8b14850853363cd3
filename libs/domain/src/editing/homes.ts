import type { Json } from '../values/json';
import { type Sides, same, type Side } from './align';
import { keyOf, lineOf, type Outline } from './outline';

export type Outlines = Record<keyof Sides, Outline>;
type Choose = (path: string[], mine: Json | undefined, theirs: Json | undefined) => Side;

const OTHER = { mine: 'theirs', theirs: 'mine' } as const;

export function inSameOrder(a: string[], b: string[]): boolean {
  const [inA, inB] = [new Set(a), new Set(b)];
  return same(
    a.filter((key) => inB.has(key)),
    b.filter((key) => inA.has(key)),
  );
}

/** Whether `side` has done anything to an entry, or in it, that the other side's deleting it would lose. */
function isTouched(outlines: Outlines, side: Side, key: string): boolean {
  const [was, now] = [outlines.base.get(key), outlines[side].get(key)];
  if (!was || !now || was.parent !== now.parent) return true;
  if (outlines[OTHER[side]].has(key)) return false;
  return (
    !same(was.step, now.step) ||
    !inSameOrder(was.children, now.children) ||
    now.children.some((child) => isTouched(outlines, side, child))
  );
}

/** What was deleted together stays or goes together, by one choice. */
function isKept(outlines: Outlines, key: string, choose: Choose): boolean {
  const { base, mine, theirs } = outlines;
  const side = mine.has(key) ? 'mine' : 'theirs';
  const line = lineOf(outlines[side], key);
  const shared = line.findIndex((each) => mine.has(each) && theirs.has(each));
  const deleted = line.slice(0, shared).findLast((each) => base.has(each));
  if (deleted === undefined) return true;
  return (
    isTouched(outlines, side, deleted) &&
    choose(base.get(deleted)?.path ?? [], mine.get(deleted)?.whole, theirs.get(deleted)?.whole) === side
  );
}

/** The steps and lists that a merge keeps, each with its one parent. */
export function homesOf(outlines: Outlines, choose: Choose): Map<string, string | undefined> {
  const { base, mine, theirs } = outlines;
  const all = new Map([...mine, ...theirs]);
  const kept = new Set([...all.keys()].filter((key) => isKept(outlines, key, choose)));
  const isKeptList = (key: string): boolean => kept.has(key) && !all.get(key)?.step;
  const homeIn = (side: Side, key: string): string | undefined =>
    all.get(key)?.step ? lineOf(outlines[side], key).find(isKeptList) : all.get(key)?.parent;
  const ask = (key: string): Side => {
    const listIn = (side: Side): Json | undefined => all.get(homeIn(side, key) ?? keyOf(['steps']))?.path;
    return choose([...(all.get(key)?.path ?? []), 'place'], listIn('mine'), listIn('theirs'));
  };
  const placer = (key: string): Side => {
    const [was, own, other] = [base, mine, theirs].map((outline) => outline.get(key)?.parent);
    if (other === undefined || own === other) return 'mine';
    if (own === undefined || !kept.has(own)) return 'theirs';
    if (!kept.has(other) || other === was) return 'mine';
    return own === was ? 'theirs' : ask(key);
  };
  const homes = new Map([...kept].map((key) => [key, homeIn(placer(key), key)]));

  // Two moves can put each of two blocks inside the other.
  const isInItself = (key: string): boolean => {
    const around = new Set<string>();
    for (let at = homes.get(key); at && !around.has(at); at = homes.get(at)) around.add(at);
    return around.has(key);
  };
  for (const key of kept) {
    const [own, other] = [mine.get(key), theirs.get(key)];
    if (!own || !other || own.parent === other.parent || !isInItself(key)) continue;
    const side = ask(key);
    for (const each of lineOf(outlines[side], key)) if (kept.has(each)) homes.set(each, homeIn(side, each));
  }
  return homes;
}
