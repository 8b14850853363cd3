import { stopRun } from '../journal/endings';
import { inRunTree } from '../journal/in-run-tree';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';

/** Ends Forge's open replies to one person, or to everyone. Nobody else can see them, so nobody else could. */
export async function stopCopilotRuns(ctx: Context, userId: string | null): Promise<void> {
  const message = userId ? 'Its person has left the workspace.' : 'The workspace is being deleted.';
  const { workspaceId } = ctx.actor;
  const open = await runSql<{ id: string }>(
    ctx.db.manager,
    'SELECT id FROM runs WHERE workspace_id = $1 AND ended_at IS NULL AND definition_id = $1 AND actor_id = coalesce($2, actor_id)',
    [workspaceId, userId],
  );
  for (const { id: runId } of open) {
    await inRunTree(ctx, { rootId: runId, workspaceId }, async (tx) => {
      const error = { code: 'cancelled', message } as const;
      await stopRun(tx, runId, { status: 'cancelled', error });
    });
  }
}
