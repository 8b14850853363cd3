import type { Case } from '../definitions/kinds/evaluation';
import { canonicalJson } from '../values/json';

/** Two cases are the same case if their input and variables are. */
export function identityOfCase({ input, vars = {}, files }: Case): string {
  return canonicalJson(files ? [input, vars, files] : [input, vars]);
}

interface MergedCases {
  cases: Case[];
  added: number;
  updated: number;
}

/** An imported case that is there already updates it in its place, so importing a file again adds nothing. */
export function mergeCases(present: Case[], imported: Case[]): MergedCases {
  const places = new Map<string, [at: number, before: Case][]>();
  for (const [at, each] of present.entries()) {
    const identity = identityOfCase(each);
    places.set(identity, [...(places.get(identity) ?? []), [at, each]]);
  }
  const cases = [...present];
  let updated = 0;
  for (const each of imported) {
    // A file may repeat a case on purpose, so each present one is matched once.
    const [at, before] = places.get(identityOfCase(each))?.shift() ?? [cases.length];
    const after = { ...before, ...each };
    if (before && canonicalJson(before) !== canonicalJson(after)) updated++;
    cases[at] = after;
  }
  return { cases, added: cases.length - present.length, updated };
}
