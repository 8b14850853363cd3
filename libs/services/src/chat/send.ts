import { randomUUID } from 'node:crypto';
import {
  asGiven,
  COPILOT,
  filesIn,
  firstLine,
  ForgeError,
  type JsonObject,
  type PinnedSet,
  withLoneFile,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import { Conversation } from '../conversations/entities';
import { getConversation, requireIdle } from '../conversations/find';
import type { StoredDefinition } from '../definitions/entities';
import { getDefinition } from '../definitions/find';
import type { VersionChoice, Wanted } from '../definitions/versions';
import { findHeldFiles } from '../files/open';
import { Run } from '../journal/entities';
import { requireLine } from '../platform/input';
import { takeLock } from '../platform/locks';
import type { Context } from '../platform/platform';
import { insertRow } from '../platform/rows';
import { composeRun, type NewRun } from '../runs/compose';
import { filesToGive } from '../runs/files';
import { acceptRun, findByKey, pinForStart } from '../runs/start';
import { type PageRef, readPageContext } from './page-context';

export interface MessageInput extends VersionChoice {
  name: string;
  message: string;
  /** Without it, the message starts a conversation. */
  conversationId?: string | null;
  /** They stay with the conversation until a later message changes them. */
  vars?: JsonObject | null;
  idempotencyKey?: string | null;
  /** Uploads to go with the message. Later messages can still draw on them. */
  fileIds?: string[] | null;
  /** The page that is open beside the chat. It goes with this message alone. */
  context?: PageRef | null;
}

/** Who answers a message. */
export interface Partner {
  target: StoredDefinition;
  pin(): Promise<PinnedSet>;
  notices?: string[];
  /** Ends a reply that would otherwise keep the conversation busy. */
  makeWay?(): Promise<void>;
}

/** The conversation with Forge in which a message is sent. */
interface Thread {
  id: string;
  keep(manager: EntityManager): Promise<void>;
}

export async function partnerNamed(ctx: Context, name: string, version?: Wanted): Promise<Partner> {
  requireRole(ctx.actor, 'member');
  const target = await getDefinition(ctx, { name, drafts: version === 'draft' });
  return { target, pin: () => pinForStart(ctx, target, version) };
}

export async function acceptMessage(
  ctx: Context,
  partner: Partner,
  input: MessageInput,
  thread?: Thread,
): Promise<Run> {
  const { actor } = ctx;
  const { target } = partner;
  if (input.message.trim() === '' && !input.fileIds?.length)
    throw new ForgeError('BAD_INPUT', 'The message is empty.', { field: 'message' });
  const existing = input.conversationId ? await getConversation(ctx, input.conversationId) : undefined;
  if (existing && existing.userId !== actor.userId) {
    throw new ForgeError('FORBIDDEN', 'Only the person who started a conversation can write in it.');
  }
  if (existing && existing.definitionId !== target.id) {
    throw new ForgeError('BAD_INPUT', `That conversation is not with ${target.name}.`, {
      field: 'conversationId',
    });
  }

  const key = input.idempotencyKey ?? null;
  const idempotencyKey = key === null ? null : requireLine(key, 'idempotencyKey', 255);
  const requireOwn = (run: Run): Run => {
    if (run.privateTo === actor.userId && (!existing || run.conversationId === existing.id)) return run;
    throw new ForgeError('CONFLICT', 'That idempotency key has been used. Choose another.');
  };
  const first = await findByKey(ctx, target.id, idempotencyKey);
  if (first) return requireOwn(first);

  const pinned = await partner.pin();
  const last = existing && (await lastTurn(ctx, existing.id));
  const { variables } = pinned.byId(target.id);
  const files = await filesToGive(ctx, input.fileIds);
  const kept = asGiven(variables, last?.vars ?? {});
  const inVariables = filesIn(kept).map(({ file }) => file);
  const newRun = composeRun(actor, pinned, target.name, {
    input: input.message,
    // A new file takes the place of an earlier message's.
    vars: {
      ...kept,
      ...withLoneFile(
        variables,
        input.vars ?? {},
        files.map(({ value }) => value),
      ),
    },
    files,
    keptFiles: last ? [...(await findHeldFiles(ctx.db.manager, last, inVariables)).values()] : [],
  });
  const context = input.context ? await readPageContext(ctx, input.context) : null;
  const isThread = thread !== undefined && target.name === COPILOT;
  const conversationId = existing?.id ?? (isThread ? thread.id : randomUUID());
  const opening = {
    id: conversationId,
    workspaceId: actor.workspaceId,
    definitionId: target.id,
    userId: actor.userId,
    title: await titleOf(ctx, input),
    threadId: thread?.id,
  };
  const turn: NewRun = {
    ...newRun,
    trigger: 'chat',
    conversationId,
    privateTo: actor.userId,
    idempotencyKey,
    context,
    notices: partner.notices?.length ? partner.notices : null,
  };
  const before = async (manager: EntityManager): Promise<void> => {
    if (await isRepeat(manager, turn)) return;
    await thread?.keep(manager);
    if (existing) return requireIdle(manager, conversationId);
    if (isThread) return;
    // Under the lock of the thread's row, which `keep` has taken.
    if (thread && (await manager.existsBy(Conversation, { threadId: thread.id, definitionId: target.id })))
      throw new ForgeError('CONFLICT', `${target.name} is still answering the last message.`);
    await insertRow(manager, Conversation, opening);
  };
  await partner.makeWay?.();
  return requireOwn(await acceptRun(ctx, pinned, turn, { before }));
}

/** Under a lock, so that a repeat that races the first neither opens an empty conversation nor finds one busy. */
async function isRepeat(manager: EntityManager, { definitionId, idempotencyKey }: NewRun): Promise<boolean> {
  if (idempotencyKey === null) return false;
  await takeLock(manager, `message:${definitionId}:${idempotencyKey}`);
  return manager.createQueryBuilder(Run, 'r').where({ definitionId, idempotencyKey }).getExists();
}

/** Of a conversation that opens with this message. */
export async function titleOf(ctx: Context, { message, fileIds }: MessageInput): Promise<string> {
  const [file] = message.trim() === '' ? await filesToGive(ctx, fileIds) : [];
  return firstLine(file?.value.name ?? message, 80);
}

function lastTurn(ctx: Context, conversationId: string): Promise<Pick<Run, 'rootId' | 'vars'> | null> {
  return ctx.db
    .createQueryBuilder(Run, 'r')
    .select(['r.id', 'r.rootId', 'r.vars'])
    .where({ conversationId })
    .orderBy('r.createdAt', 'DESC')
    .limit(1)
    .getOne();
}
