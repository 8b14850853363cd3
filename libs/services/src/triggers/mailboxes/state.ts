import { isDeepStrictEqual } from 'node:util';
import { type Epoch, ForgeError, hasRole, LIMITS, type MailboxDefinition } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { readCredential } from '../../credentials/state';
import type { Writing } from '../../definitions/handlers';
import { raiseNotice } from '../../notices/raise';
import { type Posted, transactAndPost } from '../../platform/outbox';
import type { Actor, Platform } from '../../platform/platform';
import { asJson, runSql } from '../../platform/sql';
import { topics } from '../../platform/topics';
import { Secret } from '../../secrets/entities';
import type { Trigger } from '../trigger';

export type Mailbox = Trigger<'mailbox'>;

/** How far a mailbox has got through its folder. */
export interface FolderPlace extends Epoch {
  /** A digest of the server, the user and the folder. Null until the first look. */
  source: string | null;
  validity: string | null;
  /** Every message up to this one has been dealt with. */
  lastUid: number;
  /** The looks that have failed at the message after it. */
  tries: number;
  /** A message received before this may have had a run that the backup does not know. */
  restoredAt: Date | null;
}

interface MailboxStatus {
  /** When it last had dealt with all that was in its folder. */
  lookedAt: Date | null;
  /** Why its latest look failed. */
  problem: string | null;
}

/** This look cannot go on, and a new one can: another was quicker, say, or the mailbox has been changed. */
export class LookOvertaken extends Error {}

const PLACE = `source, validity, epoch, since, begun_at AS "begunAt", first_new_uid::float8 AS "firstNewUid",
  last_uid::float8 AS "lastUid", tries, restored_at AS "restoredAt"`;

/** In words, the secret or credential of its login that is not open to untrusted use, if there is one. */
export async function findGuardedLogin(
  manager: EntityManager,
  workspaceId: string,
  { url, auth }: MailboxDefinition,
): Promise<string | undefined> {
  if (
    typeof url !== 'string' &&
    (await manager.existsBy(Secret, { workspaceId, name: url.secret, allowUntrusted: false }))
  )
    return `secret ${url.secret}`;
  if (auth && !(await readCredential(manager, { workspaceId, name: auth })).document.allowUntrusted)
    return `credential ${auth}`;
  return undefined;
}

/** Whoever owns a mailbox reads its mail, so anyone but an admin needs a login that is open to untrusted use. */
export async function requireMayRead(
  manager: EntityManager,
  actor: Actor,
  document: MailboxDefinition,
): Promise<void> {
  const login =
    !hasRole(actor.role, 'admin') && (await findGuardedLogin(manager, actor.workspaceId, document));
  if (!login) return;
  const message = `The ${login} is not allowed for untrusted use, so only an admin can have a mailbox read with it.`;
  throw new ForgeError('FORBIDDEN', message, { requiredRole: 'admin' });
}

/** Mail counts as new from when a mailbox is first on. */
export async function beginWatching(manager: EntityManager, id: string): Promise<void> {
  await runSql(manager, 'INSERT INTO mailboxes (id) VALUES ($1) ON CONFLICT DO NOTHING', [id]);
}

/** In another folder, mail counts as new from when the mailbox is pointed at it. */
export async function saveMailbox(
  { manager, ctx, mode }: Writing,
  id: string,
  document: MailboxDefinition,
  before: Trigger | undefined,
): Promise<void> {
  await requireMayRead(manager, ctx.actor, document);
  if (mode !== 'import' && !before?.pausedAt) await beginWatching(manager, id);
  const was = before?.document;
  if (was?.kind === 'mailbox' && !isDeepStrictEqual([was.url, was.folder], [document.url, document.folder]))
    await runSql(manager, 'UPDATE mailboxes SET since = clock_timestamp() WHERE id = $1', [id]);
}

export async function readMailboxStatus(manager: EntityManager, id: string): Promise<MailboxStatus> {
  const sql = 'SELECT looked_at AS "lookedAt", problem FROM mailboxes WHERE id = $1';
  return (await runSql<MailboxStatus>(manager, sql, [id]))[0] ?? { lookedAt: null, problem: null };
}

export async function readPlace(manager: EntityManager, id: string): Promise<FolderPlace | undefined> {
  return (await runSql<FolderPlace>(manager, `SELECT ${PLACE} FROM mailboxes WHERE id = $1`, [id]))[0];
}

/**
 * Begins an epoch, unless the folder is numbered as it was. `seen` was read before the folder was opened, so that a
 * slow look cannot bring back a numbering that is over.
 */
export async function enterFolder(
  manager: EntityManager,
  id: string,
  seen: FolderPlace,
  { source, validity, nextUid }: { source: string; validity: string; nextUid: number },
): Promise<FolderPlace> {
  const isAsItWas = seen.source === source && seen.validity === validity && nextUid > seen.lastUid;
  if (isAsItWas) return seen;
  // In another account, what came before the last look at the old one was never this mailbox's to start.
  const [place] = await runSql<FolderPlace>(
    manager,
    `UPDATE mailboxes SET since = CASE WHEN source = $3 THEN since ELSE greatest(since, looked_at) END,
       source = $3, validity = $4, epoch = epoch + 1, begun_at = now(), first_new_uid = $5, last_uid = 0, tries = 0
     WHERE id = $1 AND epoch = $2 RETURNING ${PLACE}`,
    [id, seen.epoch, source, validity, nextUid],
  );
  if (!place) throw new LookOvertaken();
  return place;
}

/** In the transaction that records what became of the messages up to `uid`. Of two looks, only one gets past this. */
export async function moveOn(
  manager: EntityManager,
  id: string,
  from: FolderPlace,
  uid: number,
): Promise<void> {
  const moved = await runSql(
    manager,
    'UPDATE mailboxes SET last_uid = $4, tries = 0 WHERE id = $1 AND epoch = $2 AND last_uid = $3 RETURNING id',
    [id, from.epoch, from.lastUid, uid],
  );
  if (moved.length === 0) throw new LookOvertaken();
}

/** Returns how many looks have now failed at the message after the place. */
export async function countTry(manager: EntityManager, id: string, at: FolderPlace): Promise<number> {
  const [row] = await runSql<{ tries: number }>(
    manager,
    'UPDATE mailboxes SET tries = tries + 1 WHERE id = $1 AND epoch = $2 AND last_uid = $3 RETURNING tries',
    [id, at.epoch, at.lastUid],
  );
  if (!row) throw new LookOvertaken();
  return row.tries;
}

export async function recordLook({ db }: Platform, { id, now }: Mailbox): Promise<void> {
  const sql =
    'UPDATE mailboxes SET looked_at = greatest(looked_at, $2), problem = NULL, failures = 0 WHERE id = $1';
  await runSql(db.manager, sql, [id, now]);
}

/** People are told once for each outage, and not of one that the next looks get past. */
export async function recordFailedLook(
  platform: Platform,
  { id, workspaceId, now }: Mailbox,
  problem: string,
): Promise<void> {
  await transactAndPost(platform, async (manager): Promise<Posted[]> => {
    // A slow failure is out of date if a later look has succeeded.
    const sql = `UPDATE mailboxes SET problem = $2, failures = failures + 1
      WHERE id = $1 AND (looked_at IS NULL OR looked_at < $3) RETURNING failures`;
    const [row] = await runSql<{ failures: number }>(manager, sql, [id, asJson(problem), now]);
    if (row?.failures !== LIMITS.mailboxTries) return [];
    const detail = `${problem} Forge keeps trying, and new mail waits on its server.`;
    return [await raiseNotice(manager, { workspaceId, triggerId: id, event: 'notStarted', detail })];
  });
  platform.wakeups.notify(topics.triggers(workspaceId));
}
