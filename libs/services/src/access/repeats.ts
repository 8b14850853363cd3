import { createHmac } from 'node:crypto';
import { canonicalJson, type Json, LIMITS } from '@forge/domain';
import { fromBytes, toBytes } from '../platform/bytes';
import { seal, unseal } from '../platform/cipher';
import { requireLine } from '../platform/input';
import { type Joined, joinTransaction } from '../platform/joined';
import { takeLock } from '../platform/locks';
import type { Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import { type Caller, requireIdentity } from './caller';

export interface KeyedRequest {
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
  const { id, sealingKey } = digestsOf(caller, request);
  const { result, effects } = await caller.db.transaction(async (manager): Promise<Joined<T>> => {
    await takeLock(manager, `request:${id.toString('hex')}`);
    const [first] = await runSql<{ sealed: Buffer }>(
      manager,
      'SELECT sealed FROM first_results WHERE id = $1',
      [id],
    );
    if (first) {
      const bytes = Buffer.from(unseal(sealingKey, OWNER, first.sealed), 'base64');
      return { result: fromBytes(bytes) as T, effects: [] };
    }
    const done = await joinTransaction(caller, manager, work);
    const sealed = seal(sealingKey, OWNER, toBytes(done.result).toString('base64'));
    await runSql(manager, 'INSERT INTO first_results (id, sealed) VALUES ($1, $2)', [id, sealed]);
    return done;
  });
  for (const effect of effects) await effect(caller);
  return result;
}

/**
 * A result may hold a key or an address that is shown once, so only the request itself, which is not stored, opens it.
 * The role is part of the request, so that nobody is shown again what they may no longer have.
 */
function digestsOf(caller: Caller, { key, content }: KeyedRequest): { id: Buffer; sealingKey: string } {
  const { userId, isOperator, actor } = requireIdentity(caller);
  const who = [userId, isOperator, actor && [actor.workspaceId, actor.role, actor.apiKeyId]];
  const digest = createHmac('sha512', caller.settings.secretKey)
    .update(canonicalJson(['request', who, requireLine(key, 'Idempotency-Key', 255), content]))
    .digest();
  return { id: digest.subarray(0, 32), sealingKey: digest.subarray(32).toString('hex') };
}

/** For the sweep. */
export async function dropOldResults({ db }: Platform): Promise<void> {
  const sql = `DELETE FROM first_results WHERE created_at < now() - $1 * interval '1 millisecond'`;
  await runSql(db.manager, sql, [LIMITS.firstResultMs]);
}
