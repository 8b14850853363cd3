import { randomUUID } from 'node:crypto';
import { firstLine, ForgeError, type JsonObject } from '@forge/domain';
import { requireRole } from '../access/actors';
import { findDefinition } from '../definitions/find';
import { insertRow } from '../journal/rows';
import type { Context } from '../platform/platform';
import { declaredVariables, draftRun } from '../runs/draft';
import { Run } from '../runs/entities';
import { acceptRun, pinForStart } from '../runs/start';
import { Conversation } from './entities';
import { getConversation, requireIdle } from './find';

export interface MessageInput {
  name: string;
  message: string;
  /** Without it, the message starts a conversation. */
  conversationId?: string | null;
  /** They stay with the conversation until a later message changes them. */
  vars?: JsonObject | null;
}

export async function sendMessage(ctx: Context, input: MessageInput): Promise<Run> {
  const { actor } = ctx;
  requireRole(actor, 'member');
  if (input.message.trim() === '')
    throw new ForgeError('BAD_INPUT', 'The message is empty.', { field: 'message' });
  const target = await findDefinition(ctx, 'runnable', input.name);
  const existing = input.conversationId ? await getConversation(ctx, input.conversationId) : undefined;
  if (existing && existing.userId !== actor.userId) {
    throw new ForgeError('FORBIDDEN', 'Only the person who started a conversation can write in it.');
  }
  if (existing && existing.definitionId !== target.id) {
    throw new ForgeError('BAD_INPUT', `That conversation is not with ${target.name}.`, {
      field: 'conversationId',
    });
  }

  const pinned = await pinForStart(ctx, target);
  const kept = declaredVariables(
    pinned.byId(target.id),
    existing ? await lastVariables(ctx, existing.id) : {},
  );
  const draft = draftRun(actor, pinned, target.name, {
    input: input.message,
    vars: { ...kept, ...input.vars },
  });
  const conversationId = existing?.id ?? randomUUID();
  const opening = {
    id: conversationId,
    workspaceId: actor.workspaceId,
    definitionId: target.id,
    userId: actor.userId,
    title: firstLine(input.message, 80),
  };
  return acceptRun(
    ctx,
    pinned,
    { ...draft, trigger: 'chat', conversationId, privateTo: actor.userId },
    {
      before: (manager) =>
        existing ? requireIdle(manager, conversationId) : insertRow(manager, Conversation, opening),
    },
  );
}

async function lastVariables(ctx: Context, conversationId: string): Promise<JsonObject> {
  const last = await ctx.db
    .createQueryBuilder(Run, 'r')
    .select(['r.id', 'r.vars'])
    .where({ conversationId })
    .orderBy('r.createdAt', 'DESC')
    .limit(1)
    .getOne();
  return last?.vars ?? {};
}
