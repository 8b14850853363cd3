import type { EntityManager } from 'typeorm';
import { post, type Posted } from './outbox';
import { queryRows } from './rows';

/** Call it in the transaction that ends a run, an evaluation or a generation: a reply of Forge's may be waiting for it. */
export async function wakeAwaiting(manager: EntityManager, id: string): Promise<Posted[]> {
  const sql = 'SELECT run_id AS "runId" FROM approvals WHERE awaits = $1';
  const [waiting] = await queryRows<{ runId: string }>(manager, sql, [id]);
  return waiting ? [await post(manager, { kind: 'wake', runId: waiting.runId, key: id })] : [];
}
