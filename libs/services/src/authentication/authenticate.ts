import { ForgeError } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { asAgent, findActor } from '../access/actors';
import type { Identity } from '../access/caller';
import type { ApiKey } from '../access/entities';
import { hashToken } from '../access/tokens';
import { queryDefinitions } from '../definitions/find';
import type { Actor, Platform } from '../platform/platform';
import { preparedOn } from '../platform/prepared';
import { runSql } from '../platform/sql';

export interface Credentials {
  /** Wins over a session. */
  apiKey?: string;
  sessionToken?: string;
  /** Default: a key's own workspace, or the first that a session's user joined. */
  workspaceId?: string;
}

/** Null for credentials that mean nothing. It throws for a key that has expired, to say so. */
export async function authenticate(platform: Platform, credentials: Credentials): Promise<Identity | null> {
  const { apiKey, sessionToken } = credentials;
  const workspaceId = credentials.workspaceId?.toLowerCase();
  if (apiKey !== undefined) return authenticateKey(platform, apiKey, workspaceId);
  return sessionToken ? authenticateSession(platform, sessionToken, workspaceId) : null;
}

type KeyRow = Pick<
  ApiKey,
  'id' | 'workspaceId' | 'userId' | 'role' | 'agentId' | 'madeById' | 'handedOver' | 'onlyIds'
> & { expiredAt: Date | null; stale: boolean };

async function readKey(
  manager: EntityManager,
  column: 'token_hash' | 'id',
  value: unknown,
): Promise<KeyRow | undefined> {
  const [key] = await preparedOn(manager).query<KeyRow>(
    `SELECT id, workspace_id AS "workspaceId", user_id AS "userId", role, agent_id AS "agentId", made_by_id AS "madeById",
       handed_over AS "handedOver", only_ids AS "onlyIds", CASE WHEN expires_at <= now() THEN expires_at END AS "expiredAt",
       coalesce(last_used_at < now() - interval '1 minute', true) AS stale
     FROM api_keys WHERE ${column} = $1 AND revoked_at IS NULL`,
    [value],
  );
  return key;
}

async function holderOf(manager: EntityManager, key: KeyRow): Promise<Actor | null> {
  const owner = await findActor(manager, key.workspaceId, key.userId, key.role);
  if (!owner) return null;
  // A tied key ends with its agent, and with its owner's sight of that.
  const agent =
    key.agentId && (await queryDefinitions(manager, owner).andWhere({ id: key.agentId }).getOne());
  if (key.agentId && !agent) return null;
  return {
    ...(agent ? asAgent(owner, agent) : owner),
    apiKeyId: key.id,
    ...(key.madeById && { behindIds: [key.madeById] }),
    ...(key.madeById && key.handedOver && { inheritedFrom: key.madeById }),
    ...(key.onlyIds && { only: key.onlyIds, isOperator: false }),
  };
}

/** Whom a key acts as now, for work that goes on after its request. Null if it no longer works. */
export async function findKeyHolder(manager: EntityManager, id: string): Promise<Actor | null> {
  const key = await readKey(manager, 'id', id);
  return key && !key.expiredAt ? holderOf(manager, key) : null;
}

async function authenticateKey(
  { db }: Platform,
  token: string,
  workspaceId?: string,
): Promise<Identity | null> {
  const key = await readKey(db.manager, 'token_hash', hashToken(token));
  if (key?.expiredAt) {
    const expiredAt = key.expiredAt.toISOString();
    throw new ForgeError('UNAUTHENTICATED', `This API key expired at ${expiredAt}. Make a new one.`, {
      expiredAt,
    });
  }
  const holder = key && (await holderOf(db.manager, key));
  if (!key || !holder) return null;
  if (key.stale) await runSql(db.manager, 'UPDATE api_keys SET last_used_at = now() WHERE id = $1', [key.id]);
  const actor = (workspaceId ?? key.workspaceId) === key.workspaceId ? holder : null;
  return { userId: key.userId, sessionId: null, isOperator: holder.isOperator, actor };
}

async function authenticateSession(
  { db, settings }: Platform,
  token: string,
  chosen?: string,
): Promise<Identity | null> {
  const [session] = await preparedOn(db.manager).query<{
    id: string;
    userId: string;
    isOperator: boolean;
    first: string | null;
    stale: boolean;
  }>(
    `SELECT s.id, s.user_id AS "userId", u.is_operator AS "isOperator", s.last_seen_at < now() - interval '5 minutes' AS stale,
       (SELECT workspace_id FROM memberships WHERE user_id = u.id ORDER BY created_at, id LIMIT 1) AS first
     FROM sessions s JOIN users u ON u.id = s.user_id WHERE s.token_hash = $1 AND s.expires_at > now()
       AND ($2 OR s.method <> 'password')`,
    [hashToken(token), settings.passwords],
  );
  if (!session) return null;
  if (session.stale)
    await runSql(db.manager, 'UPDATE sessions SET last_seen_at = now() WHERE id = $1', [session.id]);
  const workspaceId = chosen ?? session.first ?? '';
  const actor = await findActor(db.manager, workspaceId, session.userId);
  return { userId: session.userId, sessionId: session.id, isOperator: session.isOperator, actor };
}
