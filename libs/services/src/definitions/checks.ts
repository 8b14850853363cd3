import {
  canWriteKind,
  type Definition,
  type DefinitionKind,
  hasRole,
  KIND_RULES,
  type LocatedUnchecked,
  type Problem,
  problemAt,
  splitPeople,
  targetOf,
} from '@forge/domain';
import type { Actor } from '../platform/platform';
import type { Catalogue } from './catalogue';
import type { StoredDefinition, Visibility } from './entities';
import { labelOf } from './find';
import { canSeeDefinition } from './visibility';

type Path = (string | number)[];

/** User ids: a member's by email, and a service account's by `account:NAME`. */
export type Members = ReadonlyMap<string, string>;

export function errorAt(source: LocatedUnchecked, path: Path, message: string): Problem {
  return problemAt(source, { severity: 'error', path, message });
}

/** Why the actor may not write the kind, if they may not. */
export function kindRefusal(actor: Actor, kind: DefinitionKind): string | undefined {
  if (canWriteKind(actor, kind)) return undefined;
  const { writer } = KIND_RULES[kind];
  return `only ${writer === 'operator' ? 'the operator' : `${writer}s`} can change a definition of kind ${kind}`;
}

/** Why the actor may not import over it, if it is a trusted plugin or a member of one. */
export function importRefusal(
  actor: Actor,
  { rows }: Catalogue,
  row: StoredDefinition | undefined,
): string | undefined {
  const plugin =
    row?.kind === 'plugin' ? row : row?.pluginId ? rows.find(({ id }) => id === row.pluginId) : undefined;
  if (!plugin?.trustedVersion || (hasRole(actor.role, 'admin') && !actor.agent && !actor.copilot))
    return undefined;
  return `${labelOf(plugin)} is trusted, so only an admin, directly, can import over it`;
}

/** A name is unique whoever sees it, so a hidden one is refused with no more said than that. */
export function nameProblems(
  actor: Actor,
  source: LocatedUnchecked,
  row: StoredDefinition | undefined,
): Problem[] {
  if (!row) return [];
  if (!canSeeDefinition(actor, row)) {
    return [errorAt(source, ['name'], `the name "${row.name}" is not available: choose another`)];
  }
  if (row.kind === source.definition.kind) return [];
  return [errorAt(source, ['kind'], `${labelOf(row)} has this name: delete it first, or choose another`)];
}

export function sharingOf(
  definition: Definition,
  members: Members,
): Pick<StoredDefinition, 'visibility' | 'sharedWith' | 'sharedGroups'> {
  const { visibility = 'workspace', sharedWith = [] } = definition as {
    visibility?: Visibility;
    sharedWith?: string[];
  };
  const { emails, groups } = splitPeople(sharedWith);
  return {
    visibility,
    sharedWith: emails.flatMap((email) => members.get(email) ?? []),
    sharedGroups: groups,
  };
}

export function sharingRefusal(
  actor: Actor,
  row: StoredDefinition | undefined,
  definition: Definition,
  members: Members,
): string | undefined {
  // What has a target has its target's sharing.
  if (!row || targetOf(definition) || row.authorId === actor.userId || hasRole(actor.role, 'admin'))
    return undefined;
  const { visibility, sharedWith, sharedGroups } = sharingOf(definition, members);
  const current = new Set(members.values());
  const before = [...row.sharedWith.filter((id) => current.has(id)), ...row.sharedGroups];
  const same =
    visibility === row.visibility &&
    [...sharedWith, ...sharedGroups].sort().join() === before.toSorted().join();
  return same ? undefined : `only its author or an admin can change who sees ${labelOf(row)}`;
}
