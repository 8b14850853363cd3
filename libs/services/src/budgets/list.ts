import type { BudgetDefinition, BudgetStanding } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { readStandingsNow } from './warn';

export interface WorkspaceBudget extends BudgetStanding {
  version: number;
  document: BudgetDefinition;
}

/** It checks nobody's access. */
export async function readWorkspaceBudgets(
  manager: EntityManager,
  workspaceId: string,
): Promise<WorkspaceBudget[]> {
  const standings = await readStandingsNow(manager, workspaceId);
  const versions = await runSql<Pick<WorkspaceBudget, 'id' | 'version' | 'document'>>(
    manager,
    `SELECT d.id, v.version, v.document FROM definitions d
     JOIN definition_versions v ON (v.definition_id, v.version) = (d.id, d.latest_version) WHERE d.id = ANY($1)`,
    [standings.map(({ id }) => id)],
  );
  return standings.flatMap((standing) => {
    const version = versions.find(({ id }) => id === standing.id);
    return version ? { ...standing, ...version } : [];
  });
}

/** For admins, since what a budget has spent includes runs that others cannot see. */
export function listBudgets({ db, actor }: Context): Promise<WorkspaceBudget[]> {
  requireRole(actor, 'admin');
  return readWorkspaceBudgets(db.manager, actor.workspaceId);
}
