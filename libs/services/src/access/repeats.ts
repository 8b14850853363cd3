import { createHmac } from 'node:crypto';
import { canonicalJson, type Json, LIMITS } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { fromBytes, toBytes } from '../platform/bytes';
import { decrypt, encrypt } from '../platform/cipher';
import { requireLine } from '../platform/input';
import { type Joined, joinTransaction } from '../platform/joined';
import { takeLock } from '../platform/locks';
import type { Platform } from '../platform/platform';
import { keysSince } from '../platform/secret-keys';
import { runSql } from '../platform/sql';
import { type Caller, requireIdentity } from './caller';

interface KeyedRequest {
  /** The caller's idempotency key. */
  key: string;
  /** All that it asks for. With the same key, anything else here is a new request. */
  content: Json;
}

const OWNER = { workspaceId: '', name: 'first result' };

/**
 * Does the work, unless the caller has made this very request before: then they get its first result. The result is
 * committed with the work, so no crash leaves one without the other, and a request that failed leaves neither.
 */
export async function doOnce<T>(
  caller: Caller,
  request: KeyedRequest,
  work: (caller: Caller) => Promise<T>,
): Promise<T> {
  const { userId, isOperator, actor } = requireIdentity(caller);
  const key = requireLine(request.key, 'Idempotency-Key', 255);
  // The role is part of the request, so that nobody is shown again what they may no longer have.
  const who = [userId, isOperator, actor && [actor.workspaceId, actor.role, actor.apiKeyId]];
  const text = canonicalJson(['request', who, key, request.content]);
  const { result, effects } = await caller.db.transaction(async (manager): Promise<Joined<T>> => {
    await takeLock(manager, `request:${userId}:${key}`);
    const first = await findFirstResult(manager, caller, text);
    if (first) return { result: fromBytes(Buffer.from(first, 'base64')) as T, effects: [] };
    const done = await joinTransaction(caller, manager, work);
    const { id, sealingKey } = digestsOf(caller.settings.secretKeys().current, text);
    const sealed = encrypt(sealingKey, OWNER, toBytes(done.result).toString('base64'));
    await runSql(manager, 'INSERT INTO first_results (id, sealed) VALUES ($1, $2)', [id, sealed]);
    return done;
  });
  for (const effect of effects) await effect(caller);
  return result;
}

/** The request may first have been made under a key that has since been replaced. */
async function findFirstResult(
  manager: EntityManager,
  { settings }: Platform,
  request: string,
): Promise<string | undefined> {
  for (const key of await keysSince(manager, settings, new Date(Date.now() - LIMITS.firstResultMs))) {
    const { id, sealingKey } = digestsOf(key, request);
    const sql = 'SELECT sealed FROM first_results WHERE id = $1';
    const [first] = await runSql<{ sealed: Buffer }>(manager, sql, [id]);
    if (first) return decrypt(sealingKey, OWNER, first.sealed);
  }
  return undefined;
}

/** A result may hold a key or an address that is shown once, so only the request itself, which is not stored, opens it. */
function digestsOf(secretKey: string, request: string): { id: Buffer; sealingKey: string } {
  const digest = createHmac('sha512', secretKey).update(request).digest();
  return { id: digest.subarray(0, 32), sealingKey: digest.subarray(32).toString('hex') };
}

/** For the sweep. */
export async function dropOldResults({ db }: Platform): Promise<void> {
  const sql = `DELETE FROM first_results WHERE created_at < now() - $1 * interval '1 millisecond'`;
  await runSql(db.manager, sql, [LIMITS.firstResultMs]);
}
