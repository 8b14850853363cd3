import { randomUUID } from 'node:crypto';
import { firstLine, ForgeError, limitsOfEmbed, type VisitorMessage } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { hashToken } from '../access/tokens';
import { Conversation } from '../conversations/entities';
import { openSharedCap } from '../journal/shared-caps';
import { startOf } from '../journal/plan';
import { deliverSoon, post, type Posted } from '../platform/outbox';
import type { Platform } from '../platform/platform';
import { insertRow } from '../platform/rows';
import { oneRow, runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { declaredVariables, composeRun, insertRun, type NewRun } from '../runs/compose';
import { actorOf, keepsTrust } from '../triggers/trigger';
import { lockEmbed, pinEmbed, TODAY } from './embed';
import { findVisitorConversation, requireServing, type Visitor } from './visit';

interface Standing {
  /** The run of an earlier try at this message. */
  repeats: string | null;
  sharedCapId: string | null;
  messages: number;
  /** What is spent, with the lowest worst case of the day's model calls. */
  neededUsd: number;
  /** The visitor's, today. */
  own: number;
  busy: boolean;
}

/** Throws unless the message is a repeat, or is within every limit. */
async function requireRoom(
  manager: EntityManager,
  { id, embed }: Visitor,
  idempotencyKey: string,
): Promise<Standing> {
  const standing = await oneRow<Standing>(
    manager,
    `SELECT e.shared_cap_id AS "sharedCapId", coalesce(e.messages, 0) AS messages, mine.*,
       (coalesce(b.cost_usd, 0) + coalesce(b.least_call_usd, 0))::float8 AS "neededUsd"
     FROM (SELECT min(r.id::text) FILTER (WHERE r.idempotency_key = $3) AS repeats,
             count(*) FILTER (WHERE (r.created_at AT TIME ZONE 'UTC')::date = ${TODAY})::int AS own,
             coalesce(bool_or(r.status IN ('queued', 'running')), false) AS busy
           FROM conversations c JOIN runs r ON r.conversation_id = c.id WHERE c.visitor = $2) mine
     LEFT JOIN embed_days e ON e.embed_id = $1 AND e.day = ${TODAY} LEFT JOIN shared_caps b ON b.id = e.shared_cap_id`,
    [embed.id, id, idempotencyKey],
  );
  if (standing.repeats) return standing;
  const { messagesPerVisitor, messagesPerDay, spendUsdPerDay } = limitsOfEmbed(embed.document);
  if (standing.own >= messagesPerVisitor)
    throw new ForgeError(
      'RATE_LIMITED',
      'You have sent as many messages as this chat takes in a day. Please come back tomorrow.',
    );
  if (standing.messages >= messagesPerDay || standing.neededUsd > (spendUsdPerDay ?? Infinity))
    throw new ForgeError(
      'RATE_LIMITED',
      'This chat has had all the messages that it can take today. Please come back tomorrow.',
    );
  if (standing.busy) throw new ForgeError('CONFLICT', 'Please wait for the reply to your last message.');
  return standing;
}

/** Counts the message, and returns the day's shared cap. */
async function count(manager: EntityManager, { embed }: Visitor, { sharedCapId }: Standing): Promise<string> {
  const id =
    sharedCapId ??
    (await openSharedCap(manager, embed.workspaceId, limitsOfEmbed(embed.document).spendUsdPerDay));
  await runSql(
    manager,
    `INSERT INTO embed_days AS e (embed_id, day, shared_cap_id, messages) VALUES ($1, ${TODAY}, $2, 1)
     ON CONFLICT (embed_id, day) DO UPDATE SET messages = e.messages + 1`,
    [embed.id, id],
  );
  return id;
}

async function conversationFor(
  manager: EntityManager,
  visitor: Visitor,
  { text }: VisitorMessage,
): Promise<string> {
  const latest = await findVisitorConversation(manager, visitor);
  if (latest) {
    const open = await runSql(manager, 'SELECT FROM runs WHERE conversation_id = $1 AND ended_at IS NULL', [
      latest,
    ]);
    if (open.length === 0) return latest;
    throw new ForgeError(
      'CONFLICT',
      'Please wait for the reply to your last message, or start a new conversation.',
    );
  }
  const { id: embedId, workspaceId, target, owner } = visitor.embed;
  const id = randomUUID();
  await insertRow(manager, Conversation, {
    id,
    workspaceId,
    embedId,
    definitionId: target.id,
    userId: owner.id,
    visitor: visitor.id,
    title: firstLine(text, 80),
  });
  return id;
}

function unavailable({ log }: Platform, { embed }: Visitor, why: string): ForgeError {
  log.warn({ embed: embed.name }, `An embed turned a visitor away: ${why}`);
  return new ForgeError('UNAVAILABLE', 'This chat is not available right now. Please try again later.');
}

export function messageTooLong({ embed }: Visitor): ForgeError {
  const most = limitsOfEmbed(embed.document).messageChars.toLocaleString('en');
  return new ForgeError('TOO_LARGE', `Please keep your message to ${most} characters.`);
}

/** Accepts the run that answers it, and returns that run's id. */
export async function sendAsVisitor(
  platform: Platform,
  visitor: Visitor,
  message: VisitorMessage,
): Promise<string> {
  const { embed } = visitor;
  const { messageChars } = limitsOfEmbed(embed.document);
  if (message.text.trim() === '') throw new ForgeError('BAD_INPUT', 'Please write a message.');
  if ([...message.text].length > messageChars) throw messageTooLong(visitor);
  const idempotencyKey = `embed:${hashToken(`${visitor.id}/${message.id}`)}`;
  // First without the lock, so that a flood past a limit costs little and holds nobody up.
  const { repeats } = await requireRoom(platform.db.manager, visitor, idempotencyKey);
  if (repeats) return repeats;
  const pinned = await pinEmbed(platform, embed);
  if (typeof pinned === 'string') throw unavailable(platform, visitor, pinned);
  const target = pinned.byId(embed.target.id);
  let newRun: NewRun;
  try {
    newRun = composeRun(actorOf(embed), pinned, target.name, {
      input: message.text,
      vars: declaredVariables(target, embed.document.vars ?? {}),
    });
  } catch (error) {
    throw error instanceof ForgeError ? unavailable(platform, visitor, error.message) : error;
  }
  const accepted = await platform.db.transaction(async (manager): Promise<Posted | string> => {
    const now = { ...visitor, embed: requireServing(await lockEmbed(manager, embed.id), embed.key) };
    const standing = await requireRoom(manager, now, idempotencyKey);
    if (standing.repeats) return standing.repeats;
    const run = await insertRun(manager, {
      ...newRun,
      // It may have been handed over meanwhile.
      actorId: now.embed.owner.id,
      behindIds: now.embed.owner.behindIds,
      trigger: 'embed',
      embedId: embed.id,
      idempotencyKey,
      trusted: newRun.trusted && keepsTrust(embed),
      conversationId: await conversationFor(manager, visitor, message),
      sharedCapId: await count(manager, now, standing),
    });
    if (!run) throw new ForgeError('CONFLICT', 'Please send that again.');
    return post(manager, startOf(run, target));
  });
  if (typeof accepted === 'string') return accepted;
  deliverSoon(platform, accepted);
  platform.wakeups.notify(topics.runs(embed.workspaceId));
  return accepted.runId;
}
