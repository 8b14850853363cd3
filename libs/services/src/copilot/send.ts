import { randomUUID } from 'node:crypto';
import { COPILOT, ForgeError, WHOLE_STEP } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { limitedKey, requireRole } from '../access/actors';
import { recordAudit } from '../audit/record';
import { acceptMessage, type MessageInput, type Partner, partnerNamed, titleOf } from '../chat/send';
import { Conversation } from '../conversations/entities';
import { getConversation } from '../conversations/find';
import { NO_SETTINGS, pinCopilot } from '../copilot-agent/agent';
import { wantedBy } from '../definitions/versions';
import { Approval } from '../journal/approval-entity';
import { auditSubjectOf, closeApproval } from '../journal/approvals';
import { readCalls, updateCall } from '../journal/calls';
import { stopRun } from '../journal/endings';
import type { Run } from '../journal/entities';
import { inRunTree } from '../journal/in-run-tree';
import type { Context } from '../platform/platform';
import { findRows, insertRow, updateRows } from '../platform/rows';
import { runSql } from '../platform/sql';
import { resolveSettings, type SettingsInput } from './settings';

/** `conversationId` is Forge's, and `name` is whom the message is for. */
type ThreadMessage = MessageInput & SettingsInput;

const INSTEAD = 'Not allowed: another message was sent instead.';

/** To an agent or a workflow, or to Forge. */
export async function sendMessage(ctx: Context, input: MessageInput): Promise<Run> {
  if (input.name === COPILOT) return (await sendInThread(ctx, input)).run;
  return acceptMessage(ctx, await partnerNamed(ctx, input.name, wantedBy(input)), input);
}

/** A message in a conversation with Forge. One for an agent goes to a conversation of that agent's own. */
export async function sendInThread(
  ctx: Context,
  input: ThreadMessage,
): Promise<{ conversationId: string; run: Run }> {
  const { actor } = ctx;
  requireRole(actor, 'member');
  if (actor.only) throw limitedKey();
  if (actor.isServiceAccount) throw new ForgeError('FORBIDDEN', 'Only a person talks to Forge.');
  if (actor.agent)
    throw new ForgeError('FORBIDDEN', 'Only a person talks to Forge, and this key is tied to an agent.');
  const thread = input.conversationId ? await getConversation(ctx, input.conversationId) : undefined;
  if (thread && !thread.settings)
    throw new ForgeError('BAD_INPUT', 'That conversation is not with Forge.', { field: 'conversationId' });
  const {
    kept: settings,
    used,
    notices,
  } = await resolveSettings(ctx, thread?.settings ?? NO_SETTINGS, input);
  const forge = await pinCopilot(ctx, used);
  const threadId = thread?.id ?? randomUUID();

  const title = await titleOf(ctx, input);

  async function keepThread(manager: EntityManager): Promise<void> {
    if (thread) return updateRows(manager, Conversation, { id: threadId }, { settings });
    const { workspaceId, userId } = actor;
    await insertRow(manager, Conversation, {
      id: threadId,
      workspaceId,
      definitionId: forge.row.id,
      userId,
      title,
      settings,
    });
  }

  const partner: Partner =
    input.name === COPILOT
      ? {
          target: forge.row,
          pin: () => Promise.resolve(forge.pinned),
          notices,
          makeWay: () => denyReviews(ctx, threadId),
        }
      : await partnerNamed(ctx, input.name, wantedBy(input));
  const [aside] = await findRows(ctx.db.manager, Conversation, { threadId, definitionId: partner.target.id });
  const conversationId = input.name === COPILOT ? thread?.id : aside?.id;
  const run = await acceptMessage(
    ctx,
    partner,
    { ...input, conversationId },
    { id: threadId, keep: keepThread },
  );
  // A repeat of a first message finds the run in the conversation that the first began.
  const own = await getConversation(ctx, run.conversationId ?? '');
  return { conversationId: own.threadId ?? own.id, run };
}

/** Typing something else denies whatever the last reply is waiting to have allowed, and ends that reply. */
async function denyReviews(ctx: Context, conversationId: string): Promise<void> {
  const { workspaceId, userId } = ctx.actor;
  const sql = `SELECT id FROM runs WHERE conversation_id = $1 AND ended_at IS NULL`;
  for (const { id: runId } of await runSql<{ id: string }>(ctx.db.manager, sql, [conversationId])) {
    await inRunTree(ctx, { rootId: runId, workspaceId }, async (tx) => {
      const pending = await findRows(tx.manager, Approval, { runId, status: 'pending' });
      const calls = await readCalls(tx.manager, { runId, visit: 1, item: WHOLE_STEP }, { status: 'waiting' });
      const denied = calls.filter(({ approvalId }) => pending.some(({ id }) => id === approvalId));
      // What has been allowed already is carried out first.
      if (denied.length === 0 || denied.length < calls.length) return;
      const error = { code: 'rejected', message: INSTEAD } as const;
      for (const call of denied) await updateCall(tx, call, { status: 'denied', error });
      for (const approval of pending.filter(({ kind }) => kind !== 'unknownOutcome')) {
        await closeApproval(tx, approval, { status: 'rejected', decidedBy: userId });
        await recordAudit(tx.manager, ctx.actor, {
          action: 'approval.rejected',
          subject: auditSubjectOf(approval),
          details: { runId },
        });
      }
      await stopRun(tx, runId, { status: 'rejected', error });
    });
  }
}
