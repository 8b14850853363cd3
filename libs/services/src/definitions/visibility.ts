import { ForgeError, hasRole } from '@forge/domain';
import { escapeIdentifier, escapeLiteral } from 'pg';
import type { Actor } from '../platform/platform';
import type { StoredDefinition } from './entities';

type Viewer = Pick<Actor, 'workspaceId' | 'userId' | 'role' | 'groups' | 'inPublic' | 'only' | 'within'>;
export type Sharing = Pick<
  StoredDefinition,
  'workspaceId' | 'visibility' | 'authorId' | 'sharedWith' | 'sharedGroups'
>;

export function canSeeDefinition(actor: Viewer, row: Sharing & { id?: string }): boolean {
  if (row.workspaceId !== actor.workspaceId) return false;
  if (actor.only && !actor.only.some((id) => id === row.id)) return false;
  if (actor.inPublic) return row.visibility === 'workspace';
  if (hasRole(actor.role, 'admin') || row.visibility === 'workspace') return true;
  return (
    row.authorId === actor.userId ||
    row.sharedWith.includes(actor.userId) ||
    row.sharedGroups.some((group) => actor.groups.includes(group))
  );
}

/**
 * `canSeeDefinition` as SQL over an alias of `definitions`. It lets deleted ones through.
 * It has no parameters, so that it fits query builders and raw SQL alike.
 */
export function visibleDefinition(alias: string, actor: Viewer): string {
  const d = escapeIdentifier(alias);
  const named = actor.only ? ` AND ${d}.id = ANY(${escapeLiteral(`{${actor.only.join()}}`)}::uuid[])` : '';
  const inWorkspace = `${d}.workspace_id = ${escapeLiteral(actor.workspaceId)}${named}`;
  if (actor.inPublic) return `(${inWorkspace} AND ${d}.visibility = 'workspace')`;
  if (hasRole(actor.role, 'admin')) return `(${inWorkspace})`;
  const user = escapeLiteral(actor.userId);
  const groups = actor.groups.map(escapeLiteral).join();
  const byGroup = groups && ` OR ${d}.shared_groups && ARRAY[${groups}]`;
  return `(${inWorkspace} AND (${d}.visibility = 'workspace' OR ${d}.author_id = ${user} OR ${user} = ANY(${d}.shared_with)${byGroup}))`;
}

/** Drafts, and their runs and evaluations, exist only for those who could write them. An agent in a run is a caller like any other. */
export function seesDrafts({
  role,
  only,
  inPublic,
  within,
}: Pick<Viewer, 'role' | 'only' | 'inPublic' | 'within'>): boolean {
  return hasRole(role, 'builder') && !only && !inPublic && !within;
}

export function requireSeesDrafts(actor: Viewer): void {
  if (!seesDrafts(actor))
    throw new ForgeError('FORBIDDEN', 'Only builders, admins and owners can use drafts.');
}
