import {
  type Definition,
  isRunnable,
  type ReadResult,
  referencesOf,
  renameRunnables,
  sameDefinition,
} from '@forge/domain';
import type { Actor } from '../platform/platform';
import type { Catalogue } from './catalogue';
import { canSeeDefinition } from './visibility';

export const CLASH_CHOICES = ['overwrite', 'copy'] as const;
export type ClashChoice = (typeof CLASH_CHOICES)[number];

/** The agents and workflows of an import whose names the workspace has for something else. */
export function findClashes(actor: Actor, catalogue: Catalogue, { definitions }: ReadResult): Definition[] {
  return definitions
    .map(({ definition }) => definition)
    .filter(isRunnable)
    .filter((definition) => {
      const row = catalogue.row({ namespace: 'runnable', name: definition.name });
      const present = row && canSeeDefinition(actor, row) ? catalogue.document(row) : undefined;
      return row && !(present && sameDefinition(present, definition));
    });
}

/** Gives each a free name, in place. What refers to one then differs from the workspace's own, and is copied too. */
export function renameToCopies(catalogue: Catalogue, read: ReadResult, clashes: Definition[]): void {
  const definitions = read.definitions.map(({ definition }) => definition);
  const exists = (name: string): boolean => catalogue.row({ namespace: 'runnable', name }) !== undefined;
  const used = new Set(definitions.map(({ name }) => name));
  const referrers = new Map<string, Definition[]>();
  for (const definition of definitions.filter(({ name }) => exists(name))) {
    for (const { namespace, name } of referencesOf(definition)) {
      if (namespace === 'runnable') referrers.set(name, [...(referrers.get(name) ?? []), definition]);
    }
  }

  const names = new Map<string, string>();
  const copied = new Set(clashes);
  for (const definition of copied) {
    const stem = `${definition.name.slice(0, 54)}-copy`;
    let name = stem;
    for (let count = 2; exists(name) || used.has(name); count++) name = `${stem}-${count}`;
    used.add(name);
    names.set(definition.name, name);
    if (definition.title) definition.title = `${definition.title.slice(0, 190)} (copy)`;
    for (const referrer of referrers.get(definition.name) ?? []) copied.add(referrer);
  }
  renameRunnables(definitions, names);
}
