import type { EntityManager } from 'typeorm';
import { changeWorkspace } from '../access/workspace-lock';
import { afterCommit } from '../platform/joined';
import { deliverSoon, type Posted } from '../platform/outbox';
import type { Context } from '../platform/platform';
import { topics } from '../platform/topics';
import { definitionHandlers } from './handlers';

/** Changes definitions under the workspace's lock, and then tells whatever follows them. */
export async function changeDefinitions<T extends { posted: Posted[] }>(
  ctx: Context,
  change: (manager: EntityManager) => Promise<T>,
): Promise<T> {
  const { workspaceId } = ctx.actor;
  const done = await changeWorkspace(ctx, change);
  for (const message of done.posted) deliverSoon(ctx, message);
  ctx.wakeups.notify(topics.triggers(workspaceId));
  await afterCommit(ctx, async (platform) => {
    for (const handler of definitionHandlers.get()) await handler.afterChange?.(platform, workspaceId);
  });
  return done;
}
