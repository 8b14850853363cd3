import type { WaitVerdict } from '@forge/domain';
import { takeLock } from '../platform/locks';
import type { RunFacts } from './plan';
import type { RunTransaction } from './transaction';

// `limits.concurrency`: runs beyond it stay queued, and start in the order of their acceptance.

/** The end of the run before wakes it. This is for a run that was deleted instead. */
const WAIT: WaitVerdict = { kind: 'wait', key: 'turn', forMs: 10 * 60_000 };

/** SQL for whether the queued run `r` has as many before it as its limit allows. */
export const HAS_TO_WAIT = `r.max_concurrency <= (SELECT count(*) FROM (
  SELECT FROM runs other
  WHERE other.definition_id = r.definition_id AND other.ended_at IS NULL AND other.max_concurrency IS NOT NULL
    AND (other.status <> 'queued' OR (other.created_at, other.id) < (r.created_at, r.id))
  LIMIT r.max_concurrency) ahead)`;

function lockQueue(tx: RunTransaction, definitionId: string): Promise<void> {
  return takeLock(tx.manager, `turns:${definitionId}`);
}

/** For a queued run. Undefined if it may start, which it must then do in this transaction. */
export async function awaitAdmission(tx: RunTransaction, run: RunFacts): Promise<WaitVerdict | undefined> {
  if (run.maxConcurrency === null) return undefined;
  await lockQueue(tx, run.definitionId);
  const held = await tx.query(`SELECT FROM runs r WHERE id = $1 AND ${HAS_TO_WAIT}`, [run.id]);
  return held.length > 0 ? WAIT : undefined;
}

/** Wakes the queued runs whose turn has come. */
export async function admitNext(tx: RunTransaction, definitionId: string): Promise<void> {
  await lockQueue(tx, definitionId);
  const queued = `FROM runs WHERE definition_id = $1 AND status = 'queued' AND ended_at IS NULL AND max_concurrency IS NOT NULL
    ORDER BY created_at, id`;
  const next = await tx.query<{ id: string }>(
    `SELECT id FROM (
       SELECT id, definition_id, created_at, max_concurrency ${queued} LIMIT coalesce((SELECT max_concurrency ${queued} LIMIT 1), 0)) r
     WHERE NOT ${HAS_TO_WAIT}`,
    [definitionId],
  );
  for (const { id } of next) await tx.post({ kind: 'wake', runId: id, key: 'turn' });
}
