import { randomUUID } from 'node:crypto';
import {
  cutText,
  emptyScope,
  fillValue,
  ForgeError,
  holds,
  type IncomingMail,
  type JsonObject,
  type MessageHead,
  type MessageOutcome,
  type PinnedSet,
  resolveVariables,
  type Runnable,
  withLoneFile,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { type FileContent, incomingFile } from '../../files/given';
import { raiseNotice } from '../../notices/raise';
import { faultPoint } from '../../platform/fault-points';
import { type Posted, transactAndPost } from '../../platform/outbox';
import type { Context, Platform } from '../../platform/platform';
import { asJson, runSql } from '../../platform/sql';
import { topics } from '../../platform/topics';
import { asBadInput, type NewRun } from '../../runs/compose';
import { acceptRun } from '../../runs/start';
import { configOfTrigger } from '../configs';
import { pinOrHalt } from '../owners';
import { actorOf, lockTrigger } from '../trigger';
import { composeTriggered, variablesFor } from '../trigger-run';
import { LookOvertaken, type Mailbox, moveOn, type FolderPlace } from './state';

const LOGGED_CHARS = 300;
const QUIET_AFTER_NOTICE = '1 hour';
const MOST_BYTES = 2 ** 31 - 1;

/** A message that a look has come to. */
export interface Arrival {
  mailbox: Mailbox;
  place: FolderPlace;
  head: MessageHead;
  /** Absent if it has not been read. */
  digest?: string;
  /** Its entry in the log, if someone has asked for it to be read again. It is then behind the place. */
  queuedId?: string;
}

export interface Fate {
  outcome: Exclude<MessageOutcome, 'queued'>;
  reason?: string;
  /** A duplicate has its original's. */
  runId?: string | null;
}

interface ReadMessage {
  mail: Omit<IncomingMail, 'attachments'>;
  attachments: FileContent[];
}

/** The place, what is remembered and the log's entry are committed together, and with the run if there is one. */
async function record(
  manager: EntityManager,
  { mailbox, place, head, digest, queuedId }: Arrival,
  { outcome, reason, runId }: Fate,
  mail?: ReadMessage['mail'],
): Promise<void> {
  const trigger = await lockTrigger(manager, mailbox.id);
  const isSame = trigger?.version === mailbox.version && trigger.owner.id === mailbox.owner.id;
  if (!isSame || trigger.pausedAt) throw new LookOvertaken();
  if (queuedId === undefined) await moveOn(manager, mailbox.id, place, head.uid);
  const id = queuedId ?? randomUUID();
  const [sender, subject] = [head.from, head.subject].map((text) => asJson(cutText(text, LOGGED_CHARS)));
  const logged = await runSql(
    manager,
    `INSERT INTO mailbox_messages AS m (id, trigger_id, outcome, reason, run_id, answer_to, automatic, sender, subject, bytes)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
     ON CONFLICT (id) DO UPDATE SET outcome = $3, reason = $4, run_id = $5, answer_to = $6, automatic = $7,
       sender = $8, subject = $9, bytes = $10
     WHERE m.outcome = 'queued' RETURNING id`,
    [
      ...[id, mailbox.id, outcome, asJson(reason), runId],
      ...[asJson(mail && [mail.from, ...mail.replyTo]), mail?.automatic ?? false],
      ...[sender, subject, Math.min(head.size, MOST_BYTES)],
    ],
  );
  if (logged.length === 0) throw new LookOvertaken();
  // One that is read again may only now have a head, without which it would be new after a renumbering.
  await runSql(
    manager,
    `INSERT INTO mailbox_keys AS k (id, trigger_id, key, digest, epoch, uid, received_at, run_id) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
     ON CONFLICT (id) DO UPDATE SET key = $3, digest = coalesce($4, k.digest), received_at = $7, run_id = $8`,
    [id, mailbox.id, head.key, digest, place.epoch, head.uid, head.receivedAt, runId],
  );
}

/** Anyone can send a mailbox what it must refuse, so only the first in an hour is announced. */
async function announceRefusal(manager: EntityManager, { id, workspaceId }: Mailbox): Promise<Posted[]> {
  const sql = `UPDATE mailboxes SET announced_at = now() WHERE id = $1
    AND (announced_at IS NULL OR announced_at < now() - interval '${QUIET_AFTER_NOTICE}') RETURNING id`;
  if ((await runSql(manager, sql, [id])).length === 0) return [];
  // The reason can quote the mail, which not everyone who is told may read.
  const detail = "A message started no run. The mailbox's log says why, and has any that follow.";
  return [await raiseNotice(manager, { workspaceId, triggerId: id, event: 'notStarted', detail })];
}

/** For a message that starts no run. */
export async function setAside(platform: Platform, arrival: Arrival, fate: Fate): Promise<void> {
  const { mailbox } = arrival;
  await transactAndPost(platform, async (manager) => {
    await record(manager, arrival, fate);
    return fate.outcome === 'refused' ? announceRefusal(manager, mailbox) : [];
  });
  platform.wakeups.notify(topics.triggers(mailbox.workspaceId));
}

/** A stranger wrote the message, so it fills only the variables that have no other value. */
function variablesFrom(mail: IncomingMail, mailbox: Mailbox, target: Runnable): JsonObject {
  const open = Object.entries(mail).filter(([name]) => target.variables?.[name]?.default === undefined);
  return variablesFor(mailbox, target, { ...Object.fromEntries(open), ...mailbox.document.vars });
}

/** Undefined if the filter drops it. Throws ForgeError. */
function composeMessage(
  ctx: Context,
  { mailbox, place, head }: Arrival,
  pinned: PinnedSet,
  message: ReadMessage,
): NewRun | undefined {
  const { filter, message: template } = mailbox.document;
  const target = pinned.byId(mailbox.target.id);
  const files = message.attachments.map(incomingFile);
  const mail = { ...message.mail, attachments: files.map(({ value }) => value) };
  const vars = withLoneFile(target.variables, variablesFrom(mail, mailbox, target), mail.attachments);
  const config = configOfTrigger(mailbox, pinned);
  const scope = { ...emptyScope(resolveVariables(target.variables, vars), mail), config };
  if (filter !== undefined && !asBadInput('filter', () => holds(filter, scope))) return undefined;

  const input = template ? asBadInput('message', () => fillValue(template, scope)) : mail;
  const restored = place.restoredAt !== null && head.receivedAt <= place.restoredAt;
  return { ...composeTriggered(ctx, mailbox, pinned, { vars, input, files }), restored };
}

/** Starts the message's run, or logs why it has none. */
export async function takeMessage(platform: Platform, arrival: Arrival, message: ReadMessage): Promise<void> {
  const { mailbox } = arrival;
  const ctx = { ...platform, actor: actorOf(mailbox) };
  await faultPoint(platform.settings, 'message.read', mailbox.workspaceId);
  try {
    const pinned = await pinOrHalt(ctx, mailbox);
    const newRun = composeMessage(ctx, arrival, pinned, message);
    if (!newRun) return await setAside(platform, arrival, { outcome: 'filtered' });
    await acceptRun(ctx, pinned, newRun, {
      before: (manager) => record(manager, arrival, { outcome: 'accepted', runId: newRun.id }, message.mail),
    });
    platform.wakeups.notify(topics.triggers(mailbox.workspaceId));
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    // If that has paused the mailbox, nothing is recorded, and the message waits.
    await setAside(platform, arrival, { outcome: 'refused', reason: error.message });
  }
}

/** For a message that was to be read again, and cannot be. */
export async function giveUpQueued(
  { db, wakeups }: Platform,
  mailbox: Mailbox,
  id: string,
  reason: string,
): Promise<void> {
  const sql = `UPDATE mailbox_messages SET outcome = 'refused', reason = $2 WHERE id = $1 AND outcome = 'queued'`;
  await runSql(db.manager, sql, [id, asJson(reason)]);
  wakeups.notify(topics.triggers(mailbox.workspaceId));
}
