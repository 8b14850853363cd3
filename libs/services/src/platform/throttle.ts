import { createHash } from 'node:crypto';
import { ForgeError } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { oneRow, runSql } from './sql';

interface Rate {
  max: number;
  windowMs: number;
}

/**
 * Counts one use of the key, and throws RATE_LIMITED past the rate. `what` completes "Too many …".
 * Call it outside any transaction that a refusal would roll back.
 */
export async function throttle(manager: EntityManager, key: string, rate: Rate, what: string): Promise<void> {
  const counter = await oneRow<{ uses: number; seconds: number }>(
    manager,
    `INSERT INTO rate_counters AS c (key, uses, resets_at) VALUES ($1, 1, now() + $2 * interval '1 millisecond')
     ON CONFLICT (key) DO UPDATE SET
       uses = CASE WHEN c.resets_at <= now() THEN 1 ELSE least(c.uses, $3) + 1 END,
       resets_at = CASE WHEN c.resets_at <= now() THEN excluded.resets_at ELSE c.resets_at END
     RETURNING uses, ceil(extract(epoch FROM resets_at - now()))::int AS seconds`,
    [digest(key), rate.windowMs, rate.max],
  );
  if (counter.uses === 1) await dropExpired(manager);
  if (counter.uses <= rate.max) return;
  const wait = counter.seconds > 90 ? `${Math.ceil(counter.seconds / 60)} minutes` : `${counter.seconds} s`;
  throw new ForgeError('RATE_LIMITED', `Too many ${what}. Try again in ${wait}.`, {
    retryAfterSeconds: counter.seconds,
  });
}

/** Takes back one use, for counters of failures that must be raised before the outcome is known. */
export async function refundThrottle(manager: EntityManager, key: string): Promise<void> {
  await runSql(manager, 'UPDATE rate_counters SET uses = uses - 1 WHERE key = $1 AND uses > 0', [
    digest(key),
  ]);
}

export async function clearThrottle(manager: EntityManager, key: string): Promise<void> {
  await runSql(manager, 'DELETE FROM rate_counters WHERE key = $1', [digest(key)]);
}

async function dropExpired(manager: EntityManager): Promise<void> {
  await runSql(
    manager,
    `DELETE FROM rate_counters WHERE key IN
       (SELECT key FROM rate_counters WHERE resets_at < now() LIMIT 100 FOR UPDATE SKIP LOCKED)`,
  );
}

function digest(key: string): string {
  return createHash('sha256').update(key).digest('base64url');
}
