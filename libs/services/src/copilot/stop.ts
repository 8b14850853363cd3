import { ForgeError, isCopilotRun, type Outcome } from '@forge/domain';
import { cancelEvaluation } from '../evaluations/progress';
import { cancelGoldenGeneration } from '../golden/generate';
import { stopRun } from '../journal/endings';
import { inRunTree } from '../journal/in-run-tree';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { cancelReplay } from '../replays/progress';
import { cancelRun } from '../runs/cancel';
import type { RunHead } from '../runs/find';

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

const STOPPERS: Record<
  Extract<Outcome, { id: string }>['type'],
  (ctx: Context, id: string) => Promise<unknown>
> = {
  run: cancelRun,
  evaluation: cancelEvaluation,
  replay: cancelReplay,
  goldenSet: cancelGoldenGeneration,
};

/** Stopping a reply of Forge's stops the tries, evaluations, replays and generations that it started. */
export async function stopAwaitedWork(ctx: Context, run: RunHead): Promise<void> {
  if (!isCopilotRun(run)) return;
  const sql = 'SELECT outcome FROM approvals WHERE run_id = $1 AND awaits IS NOT NULL';
  for (const { outcome } of await runSql<{ outcome: Outcome }>(ctx.db.manager, sql, [run.id])) {
    if (!('id' in outcome)) continue;
    await STOPPERS[outcome.type](ctx, outcome.id).catch((error: unknown) => {
      // It has ended by itself, or has been deleted.
      if (!(error instanceof ForgeError && ['CONFLICT', 'NOT_FOUND'].includes(error.code))) throw error;
    });
  }
}
