import { afterCommit } from '../platform/joined';
import { deliverSoon } from '../platform/outbox';
import { inPipeline, type Pipeline } from '../platform/pipeline';
import type { Platform } from '../platform/platform';
import type { Prepared } from '../platform/prepared';
import { inLockLine } from './lock-line';
import { refreshStatus } from './status';
import { RunGone, RunTransaction, type RunTree } from './transaction';
import { endWoundDown } from './winding-down';

/**
 * Every write to a run goes through here. Locking the root puts a tree's writes in one order, which
 * makes event numbers gapless, decisions and spend reservations atomic, and deadlocks impossible.
 */
export async function inRunTree<T, Seen = undefined>(
  platform: Platform,
  tree: RunTree,
  work: (tx: RunTransaction, seen: Seen) => Promise<T>,
  /** A read that goes out with the lock, and is made once that is held. */
  look?: (reader: Prepared) => Promise<Seen>,
): Promise<T> {
  const transact = async (pipeline: Pipeline): Promise<{ tx: RunTransaction; result: T }> => {
    const [[root], seen] = await Promise.all([
      pipeline.query<{ now: Date; windingDown: string[] | null; hasBudgets: boolean }>(
        `SELECT clock_timestamp() AS now, winding_down AS "windingDown",
           EXISTS (SELECT FROM workspace_budgets WHERE workspace_id = $2) AS "hasBudgets"
         FROM (SELECT winding_down FROM runs WHERE id = $1 FOR NO KEY UPDATE) locked`,
        [tree.rootId, tree.workspaceId],
      ),
      look?.(pipeline),
    ]);
    if (!root) throw new RunGone();
    const tx = new RunTransaction(pipeline, tree, root.now, root.windingDown ?? [], root.hasBudgets);
    const result = await work(tx, seen as Seen);
    await endWoundDown(tx);
    await tx.flush(refreshStatus);
    return { tx, result };
  };
  const { db } = platform;
  const { tx, result } = await inLockLine(db, tree.rootId, () => inPipeline(db, transact));
  for (const topic of tx.topics) platform.wakeups.notify(topic);
  for (const message of tx.posted) deliverSoon(platform, message);
  for (const report of tx.reports) await afterCommit(platform, report);
  return result;
}
