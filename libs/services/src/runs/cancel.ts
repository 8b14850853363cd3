import { ForgeError, hasRole } from '@forge/domain';
import { requireRole } from '../access/actors';
import { recordAudit } from '../audit/record';
import { stopRun } from '../journal/endings';
import { inRunTree } from '../journal/in-run-tree';
import type { Actor, Context } from '../platform/platform';
import { Listeners } from '../platform/registry';
import { getRun, type RunHead } from './find';

/** They run after the commit, and again if the run is cancelled again. */
export const cancellationHandlers = new Listeners<[ctx: Context, run: RunHead]>('handlers of a cancellation');

/** Members stop and retry their own runs; builders, any that they can see. */
export function mayControl(actor: Actor, run: RunHead): boolean {
  return hasRole(actor.role, run.actorId === actor.userId ? 'member' : 'builder');
}

export function requireControl(actor: Actor, run: RunHead): void {
  if (!mayControl(actor, run)) {
    throw new ForgeError('FORBIDDEN', 'Only the person who started this run, or a builder, can do that.');
  }
}

/** The run ends here and now, so nothing more is sent even if no worker hears of it. Asking twice is fine. */
export async function cancelRun(ctx: Context, id: string): Promise<RunHead> {
  requireRole(ctx.actor, 'member');
  const run = await getRun(ctx, id);
  requireControl(ctx.actor, run);

  await inRunTree(ctx, run, async (tx) => {
    const error = { code: 'cancelled', message: `Cancelled by ${ctx.actor.name}.` } as const;
    if (!(await stopRun(tx, run.id, { status: 'cancelled', error }))) return;
    await recordAudit(tx.manager, ctx.actor, {
      action: 'run.cancelled',
      subject: { type: 'run', id: run.id, name: run.id },
    });
  });

  const ended = await getRun(ctx, id);
  if (ended.status !== 'cancelled') {
    throw new ForgeError('CONFLICT', `This run has already ended as ${ended.status}.`, {
      status: ended.status,
    });
  }
  await cancellationHandlers.announce(ctx, ended);
  return ended;
}
