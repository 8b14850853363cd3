import { recordAudit } from '../audit/record';
import { transactAndPost } from '../journal/outbox';
import { raiseNotice } from '../notifications/raise';
import type { Platform } from '../platform/platform';
import { pause } from './state';
import { lockTrigger, type Trigger, triggerSubject, whyOwnerCannotRun } from './trigger';

/** Why it starts nothing, if it does not. One whose owner has lost access is paused here, and the admins are told. */
export async function whyHalted(platform: Platform, seen: Trigger): Promise<string | undefined> {
  if (seen.pauseReason !== null) return seen.pauseReason;
  const reason = whyOwnerCannotRun(seen);
  if (reason === undefined) return undefined;
  await transactAndPost(platform, async (manager) => {
    const trigger = await lockTrigger(manager, seen.id);
    if (!trigger || trigger.pausedAt || !whyOwnerCannotRun(trigger)) return [];
    const { workspaceId, id: triggerId, kind } = trigger;
    const event = { action: `${kind}.paused`, subject: triggerSubject(trigger), details: { reason } };
    await recordAudit(manager, { workspaceId }, event);
    const notice = await raiseNotice(manager, {
      workspaceId,
      triggerId,
      event: 'triggerPaused',
      detail: reason,
    });
    return [...(await pause(manager, trigger, reason)), notice];
  });
  return reason;
}
