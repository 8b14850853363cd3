import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';
import { hashToken, newToken } from './tokens';

// Links that work once. Only their hashes are stored, and their tokens follow a #, which no browser sends to a server.

type AccountPurpose = 'reset' | 'signIn';
type LinkTarget =
  { purpose: AccountPurpose; userId: string } | { purpose: 'invitation'; invitationId: string };

/** Returns its token. */
export async function issueLink(manager: EntityManager, target: LinkTarget, lifeMs: number): Promise<string> {
  const token = newToken();
  const [userId, invitationId] = 'userId' in target ? [target.userId, null] : [null, target.invitationId];
  await runSql(
    manager,
    `WITH expired AS (DELETE FROM account_links WHERE token_hash IN
       (SELECT token_hash FROM account_links WHERE expires_at < now() FOR UPDATE SKIP LOCKED))
     INSERT INTO account_links VALUES ($1, $2, $3, $4, now() + $5 * interval '1 millisecond')`,
    [hashToken(token), target.purpose, userId, invitationId, lifeMs],
  );
  return token;
}

/** The id of the user or the invitation that it is for, while it works. */
export async function findLink(
  manager: EntityManager,
  purpose: LinkTarget['purpose'],
  token: string,
): Promise<string | undefined> {
  const [link] = await runSql<{ id: string }>(
    manager,
    `SELECT coalesce(user_id, invitation_id) AS id FROM account_links
     WHERE token_hash = $1 AND purpose = $2 AND expires_at > now()`,
    [hashToken(token), purpose],
  );
  return link?.id;
}

/** Uses it up. False if someone else was first. */
export async function spendLink(manager: EntityManager, token: string): Promise<boolean> {
  const sql = 'DELETE FROM account_links WHERE token_hash = $1 RETURNING purpose';
  return (await runSql(manager, sql, [hashToken(token)])).length > 0;
}

export async function dropLinks(manager: EntityManager, userId: string): Promise<void> {
  await runSql(manager, 'DELETE FROM account_links WHERE user_id = $1', [userId]);
}
