import {
  type Definition,
  KIND_RULES,
  type ReadResult,
  referencesOf,
  renameDefinitions,
  sameDefinition,
} from '@forge/domain';
import type { Actor } from '../platform/platform';
import { type Catalogue, keyOf, nameOf } from './catalogue';
import { canSeeDefinition } from './visibility';

export const CLASH_CHOICES = ['overwrite', 'copy'] as const;
export type ClashChoice = (typeof CLASH_CHOICES)[number];

/** What an import would write under a name that the workspace has for something else. */
export function findClashes(actor: Actor, catalogue: Catalogue, { definitions }: ReadResult): Definition[] {
  return definitions
    .map(({ definition }) => definition)
    .filter(({ kind }) => !KIND_RULES[kind].connection)
    .filter((definition) => {
      const row = catalogue.holder(nameOf(definition));
      const present = row && canSeeDefinition(actor, row) ? catalogue.document(row) : undefined;
      return row && !(present && sameDefinition(present, definition));
    });
}

/** Gives each a free name, in place. What refers to one then differs from the workspace's own, and is copied too. */
export function renameToCopies(catalogue: Catalogue, read: ReadResult, clashes: Definition[]): void {
  const definitions = read.definitions.map(({ definition }) => definition);
  const exists = (definition: Definition): boolean => catalogue.holder(nameOf(definition)) !== undefined;
  const used = new Set(definitions.map(({ name }) => name));
  const referrers = new Map<string, Definition[]>();
  for (const definition of definitions.filter((each) => exists(each) && !KIND_RULES[each.kind].connection)) {
    for (const key of referencesOf(definition).map(keyOf)) {
      referrers.set(key, [...(referrers.get(key) ?? []), definition]);
    }
  }

  const names = new Map<string, string>();
  const copied = new Set(clashes);
  for (const definition of copied) {
    const stem = `${definition.name.slice(0, 54)}-copy`;
    let name = stem;
    for (let count = 2; exists({ ...definition, name }) || used.has(name); count++) name = `${stem}-${count}`;
    used.add(name);
    names.set(keyOf(nameOf(definition)), name);
    if (definition.title) definition.title = `${definition.title.slice(0, 190)} (copy)`;
    for (const referrer of referrers.get(keyOf(nameOf(definition))) ?? []) copied.add(referrer);
  }
  renameDefinitions(definitions, (named) => names.get(keyOf(named)));
}
