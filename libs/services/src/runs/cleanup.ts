import { hasCleanup, type WaitVerdict } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { RunEndHandler } from '../journal/handlers';
import { loadPlan } from '../journal/plan';
import { setRunStatus } from '../journal/status';
import type { RunTransaction } from '../journal/transaction';
import { runSql } from '../platform/sql';
import { composePart, insertRun } from './compose';
import { planUndos, storeUndos } from './undos';

// A run's undos and its `finally` are one run under it, committed with its end, which therefore stays final.

/** Does nothing where there is nothing to do. */
export async function startCleanup(
  tx: RunTransaction,
  runId: string,
  { undoes, withFinally }: { undoes: boolean; withFinally: boolean },
): Promise<void> {
  const plan = await loadPlan(tx.manager, runId);
  if (!plan || !hasCleanup(plan.definition)) return;
  const undos = undoes ? await planUndos(tx, runId, plan.definition) : [];
  const first = undos[0]?.stepId ?? (withFinally ? plan.definition.finally?.[0]?.id : undefined);
  if (first === undefined) return;

  const newRun = composePart(plan, { kind: 'cleanup', undos: undos.length, withFinally }, first);
  const { maxConcurrency } = plan.run;
  // To a schedule's `overlap`, its run goes on until every clean-up under it has ended.
  const root = (await loadPlan(tx.manager, newRun.rootId))?.run;
  const triggerId = root?.trigger === 'schedule' ? root.triggerId : null;
  await insertRun(tx.manager, { ...newRun, maxConcurrency, triggerId });
  storeUndos(tx, newRun.id, undos);
  // It keeps the place that its run had under `limits.concurrency`, so that the next run does not overlap it.
  if (maxConcurrency !== null) await setRunStatus(tx, newRun.id, 'running');
  await tx.post({ kind: 'start', runId: newRun.id });
}

export const cleanUp: RunEndHandler = async (tx, { id, parentId, part, status, error }) => {
  if (part?.kind === 'cleanup') return wakeCaller(tx, parentId);
  if (part || error?.code === 'no_answer') return;
  // A called run is also cancelled by its caller's failure or time-out, which nobody asked for.
  const wasAskedFor = status === 'cancelled' && error?.code === 'cancelled';
  const undoes = wasAskedFor ? tx.undoesCancelled : status !== 'succeeded';
  await startCleanup(tx, id, { undoes, withFinally: true });
};

async function wakeCaller(tx: RunTransaction, runId: string | null): Promise<void> {
  const [caller] = await tx.query<{ id: string }>(
    'SELECT caller.id FROM runs r JOIN runs caller ON caller.id = r.parent_id WHERE r.id = $1 AND caller.ended_at IS NULL',
    [runId],
  );
  if (caller && runId) await tx.post({ kind: 'wake', runId: caller.id, key: runId });
}

/** A caller goes on only once the run that it called has cleaned up. Undefined if it has. */
export async function awaitCleanup(tx: RunTransaction, runId: string): Promise<WaitVerdict | undefined> {
  const open = await tx.query(
    `SELECT FROM runs WHERE parent_id = $1 AND trigger = 'cleanup' AND ended_at IS NULL`,
    [runId],
  );
  return open.length > 0 ? { kind: 'wait', key: runId } : undefined;
}

/** SQL: whether the top-level run `r` may be deleted. A clean-up or a retry, of any try, reads it until it ends. */
export const IS_AT_REST = `NOT EXISTS (
  SELECT FROM runs busy JOIN runs try ON try.id = busy.root_id WHERE busy.ended_at IS NULL AND try.first_try_id = r.first_try_id)`;

/** A clean-up that is under way in any try of a top-level run, or under one. */
export async function findOpenCleanup(
  manager: EntityManager,
  firstTryId: string,
): Promise<string | undefined> {
  const [open] = await runSql<{ id: string }>(
    manager,
    `SELECT id FROM runs WHERE parent_id IS NOT NULL AND trigger = 'cleanup' AND ended_at IS NULL AND root_id IN (
       SELECT $1::uuid UNION ALL SELECT id FROM runs WHERE first_try_id = $1 AND retry_of IS NOT NULL) LIMIT 1`,
    [firstTryId],
  );
  return open?.id;
}
