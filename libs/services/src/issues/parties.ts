import { ForgeError, hasRole, type Role } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { StoredDefinition } from '../definitions/entities';
import { findDefinition } from '../definitions/find';
import { visibleDefinition } from '../definitions/visibility';
import { withoutNul } from '../platform/input';
import type { Actor, Context } from '../platform/platform';
import { runSql } from '../platform/sql';

export const PARTY_KINDS = ['person', 'agent', 'workflow'] as const;

/** Someone who writes on issues, or is assigned them. */
export interface Party {
  kind: (typeof PARTY_KINDS)[number];
  name: string;
  /** What assigns an issue to them: a person's id or a definition's name. Null if hidden or deleted. */
  handle: string | null;
}

const HIDDEN: Party = { kind: 'agent', name: 'a private agent', handle: null };

/** By ids that the workspace's own rows hold, of users and definitions alike. */
export async function findParties(
  manager: EntityManager,
  actor: Actor,
  ids: (string | null)[],
): Promise<Map<string, Party>> {
  const wanted = ids.filter((id) => id !== null);
  const rows = await runSql<Party & { id: string }>(
    manager,
    `SELECT id, 'person' AS kind, name, id::text AS handle FROM users WHERE id = ANY($1)
     UNION ALL
     SELECT d.id, d.kind, d.name, CASE WHEN d.deleted_at IS NULL THEN d.name END
     FROM definitions d WHERE d.id = ANY($1) AND ${visibleDefinition('d', actor)}`,
    [wanted],
  );
  const found = new Map(rows.map(({ id, ...party }) => [id, party]));
  return new Map(wanted.map((id) => [id, found.get(id) ?? HIDDEN]));
}

/** The agent where one acted, else the person. */
export function writerOf({
  agentId,
  authorId,
}: {
  agentId: string | null;
  authorId: string | null;
}): string | null {
  return agentId ?? authorId;
}

interface Assignee {
  id: string;
  /** Absent for a person. */
  definition?: StoredDefinition;
  role?: Role;
}

/** A member by email or id, else an agent or workflow by name. */
export async function findAssignee(ctx: Context, handle: string): Promise<Assignee> {
  const [member] = await runSql<Assignee>(
    ctx.db.manager,
    `SELECT u.id, m.role FROM memberships m JOIN users u ON u.id = m.user_id
     WHERE m.workspace_id = $1 AND lower($2) IN (u.email, u.id::text)`,
    [ctx.actor.workspaceId, withoutNul(handle)],
  );
  if (member) return member;
  if (handle.includes('@')) {
    throw new ForgeError('NOT_FOUND', 'No member of this workspace has that email.', { field: 'assignee' });
  }
  const definition = await findDefinition(ctx, 'runnable', handle);
  return { id: definition.id, definition };
}

export function requireAble({ role }: Assignee): void {
  if (!role || hasRole(role, 'member')) return;
  throw new ForgeError('BAD_INPUT', 'A viewer cannot work on issues. Make them a member first.', {
    field: 'assignee',
  });
}
