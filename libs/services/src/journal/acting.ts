import { lowerRole, type Role } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { findActor } from '../access/actors';
import type { Actor } from '../platform/platform';
import { type Prepared, preparedOn } from '../platform/prepared';
import type { RunFacts } from './plan';
import { RunGone } from './transaction';

/** Whom a tree of runs acts as now. A hand-over changes that, so it is no part of a run's facts. */
interface Acting {
  userId: string;
  isServiceAccount: boolean;
  /** Who else counts as having started it. */
  behindIds: string[];
}

export async function readActing(reader: Prepared, { rootId }: Pick<RunFacts, 'rootId'>): Promise<Acting> {
  const [acting] = await reader.query<Acting>(
    `SELECT u.id AS "userId", u.is_service_account AS "isServiceAccount", r.behind_ids AS "behindIds"
     FROM runs r JOIN users u ON u.id = coalesce(r.heir_id, r.actor_id) WHERE r.id = $1`,
    [rootId],
  );
  if (!acting) throw new RunGone();
  return acting;
}

/** The one whom the run acts as, as they stand now, at `roleCap` or lower. Null if they have left. */
export async function findRunActor(
  manager: EntityManager,
  run: RunFacts,
  roleCap: Role = run.actorRole,
): Promise<Actor | null> {
  const { userId, behindIds } = await readActing(preparedOn(manager), run);
  const actor = await findActor(manager, run.workspaceId, userId, lowerRole(run.actorRole, roleCap));
  return actor && { ...actor, behindIds };
}

/** What the key that started the run's tree is limited to, if it is. */
export async function readKeyLimit(manager: EntityManager, { rootId }: RunFacts): Promise<Actor['only']> {
  const sql = 'SELECT only_ids AS ids FROM runs WHERE id = $1';
  return (await preparedOn(manager).query<{ ids: string[] | null }>(sql, [rootId]))[0]?.ids ?? undefined;
}
