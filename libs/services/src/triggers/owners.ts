import { ForgeError, type PinnedSet } from '@forge/domain';
import { recordAudit } from '../audit/record';
import { subjectOf } from '../definitions/find';
import { raiseNotice } from '../notices/raise';
import { transactAndPost } from '../platform/outbox';
import type { Context, Platform } from '../platform/platform';
import { pause } from './state';
import { lockTrigger, type Trigger, whyOwnerCannotRun } from './trigger';
import { pinTarget } from './trigger-run';

/** Why it starts nothing, if it does not. One whose owner has lost access is paused here, and the admins are told. */
export async function whyHalted(platform: Platform, seen: Trigger): Promise<string | undefined> {
  if (seen.pauseReason !== null) return seen.pauseReason;
  const reason = whyOwnerCannotRun(seen);
  if (reason !== undefined)
    await halt(platform, seen, reason, (trigger) => whyOwnerCannotRun(trigger) !== undefined);
  return reason;
}

/** Its owner can also lose sight of something that the target uses, which shows only when a run is pinned. */
export function pinOrHalt(ctx: Context, seen: Trigger): Promise<PinnedSet> {
  return pinTarget(ctx, seen).catch(async (error: unknown) => {
    if (!(error instanceof ForgeError && error.code === 'FORBIDDEN')) throw error;
    const reason = `It runs as ${seen.owner.name}, and ${seen.target.name} uses something that is not shared with them.`;
    await halt(
      ctx,
      seen,
      reason,
      ({ owner, version }) => owner.id === seen.owner.id && version === seen.version,
    );
    throw new ForgeError('CONFLICT', `This ${seen.kind} is paused.`);
  });
}

function halt(
  platform: Platform,
  seen: Trigger,
  reason: string,
  stillHolds: (trigger: Trigger) => boolean,
): Promise<void> {
  return transactAndPost(platform, async (manager) => {
    const trigger = await lockTrigger(manager, seen.id);
    if (!trigger || trigger.pausedAt || !stillHolds(trigger)) return [];
    const { workspaceId, id: triggerId, kind } = trigger;
    const event = { action: `${kind}.paused`, subject: subjectOf(trigger), details: { reason } };
    await recordAudit(manager, { workspaceId }, event);
    const notice = await raiseNotice(manager, {
      workspaceId,
      triggerId,
      event: 'triggerPaused',
      detail: reason,
    });
    return [...(await pause(manager, trigger, reason)), notice];
  });
}
