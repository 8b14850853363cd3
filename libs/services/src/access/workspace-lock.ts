import type { EntityManager } from 'typeorm';
import { faultPoint } from '../platform/fault-points';
import { notFound } from '../platform/input';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { Workspace } from './entities';

/** Changes to a workspace's people, secrets and definitions take turns, so that each checks what the last left. */
export async function lockWorkspace(manager: EntityManager, id: string): Promise<Workspace> {
  // This mode does not hold up the inserts of rows that refer to the workspace, such as runs.
  const workspace = await manager.findOne(Workspace, { where: { id }, lock: { mode: 'for_no_key_update' } });
  if (!workspace) throw notFound('workspace');
  return workspace;
}

/** A transaction that holds the lock of the actor's workspace. */
export function changeWorkspace<T>(ctx: Context, change: (manager: EntityManager) => Promise<T>): Promise<T> {
  return ctx.db.transaction(async (manager) => {
    await lockWorkspace(manager, ctx.actor.workspaceId);
    const result = await change(manager);
    await faultPoint(ctx.settings, 'workspace.changed', ctx.actor.workspaceId);
    return result;
  });
}

/** As `changeWorkspace`, but whatever it writes is taken back. */
export async function tryChange<T>(ctx: Context, change: (manager: EntityManager) => Promise<T>): Promise<T> {
  return changeWorkspace(ctx, async (manager) => {
    await runSql(manager, 'SAVEPOINT rehearsal');
    const result = await change(manager);
    await runSql(manager, 'ROLLBACK TO SAVEPOINT rehearsal');
    return result;
  });
}
