import type { EntityManager } from 'typeorm';
import type { RunEndHandler } from '../journal/handlers';
import { post, type Posted } from '../platform/outbox';
import { runSql } from '../platform/sql';

/** Call it in the transaction that ends a run, an evaluation or a generation: a reply of Forge's may be waiting for it. */
export async function wakeAwaiting(manager: EntityManager, id: string): Promise<Posted[]> {
  const sql = 'SELECT run_id AS "runId" FROM approvals WHERE awaits = $1';
  const [waiting] = await runSql<{ runId: string }>(manager, sql, [id]);
  return waiting ? [await post(manager, { kind: 'wake', runId: waiting.runId, key: id })] : [];
}

export const wakeAwaitingReply: RunEndHandler = async (tx, { id, trigger }) => {
  if (trigger === 'chat') tx.posted.push(...(await wakeAwaiting(tx.manager, id)));
};
