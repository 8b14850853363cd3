import { hasRole, lowerRole, type Role, type RunStatus } from '@forge/domain';
import type { StoredDefinition } from '../definitions/entities';
import { canSeeDefinition } from '../definitions/visibility';
import type { Prepared } from '../platform/prepared';
import type { RunFacts } from './plan';
import { RunGone } from './transaction';

type Row = Pick<StoredDefinition, 'workspaceId' | 'visibility' | 'authorId' | 'sharedWith'> & {
  status: RunStatus;
  role: Role | null;
};

export interface Standing {
  status: RunStatus;
  /** Whether its actor could start it now. Access is the one thing about a run that is not pinned. */
  permitted: boolean;
}

export async function readStanding(tx: Prepared, run: RunFacts): Promise<Standing> {
  const [row] = await tx.query<Row>(
    `SELECT r.status, m.role, d.workspace_id AS "workspaceId", d.visibility, d.author_id AS "authorId",
       d.shared_with AS "sharedWith"
     FROM runs r JOIN definitions d ON d.id = r.definition_id
     LEFT JOIN memberships m ON m.workspace_id = r.workspace_id AND m.user_id = r.actor_id
     WHERE r.id = $1`,
    [run.id],
  );
  if (!row) throw new RunGone();
  const role = row.role && lowerRole(row.role, run.actorRole);
  const permitted =
    role !== null &&
    hasRole(role, 'member') &&
    canSeeDefinition({ workspaceId: run.workspaceId, userId: run.actorId, role }, row);
  return { status: row.status, permitted };
}
