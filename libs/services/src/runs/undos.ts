import {
  allStepsOf,
  type CallResult,
  isReportedFailure,
  type Runnable,
  type RunStatus,
  undoIdOf,
  WHOLE_STEP,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { readCalls } from '../journal/calls';
import { type Call, Run } from '../journal/entities';
import type { RunTransaction } from '../journal/transaction';
import type { VisitKey } from '../journal/visits';
import { getRow } from '../platform/rows';
import { runSql } from '../platform/sql';
import { isUndone, performedIn } from './performed';

// `run_undos` lists the first visits of a clean-up, each with the visit or item that it is about.

interface PlannedUndo {
  /** The undo's, or that of the question before it. */
  stepId: string;
  of: VisitKey;
}

/** Whether a visit did what its step does. Where it did not succeed, its call may have all the same. */
type Deed = { outcome: 'done'; result?: CallResult | null } | { outcome: 'unknown' | 'notDone' };

function mayHaveActed({ kind, key, status, sends, repeatable, inDoubt, error }: Call): boolean {
  if (kind !== 'tool' && kind !== 'runtime') return false;
  const wasRefused = status === 'failed' && isReportedFailure(error);
  return inDoubt || (sends > 0 && !wasRefused && (key === 'call' || !repeatable));
}

/** What a step's branches gave, if enough of them succeeded. */
async function resultOfBranches(manager: EntityManager, calls: Call[]): Promise<CallResult | undefined> {
  const latest = new Map(calls.filter(({ kind }) => kind === 'part').map((call) => [call.key, call]));
  const won = [...latest.values()].filter(({ status }) => status === 'succeeded');
  if (!won[0]?.childRunId) return undefined;
  const { part } = await getRow(manager, Run, { id: won[0].childRunId });
  if (won.length < latest.size && !(part?.kind === 'inner' && part.races)) return undefined;
  const outputs = won.map(({ name, result }) => [name, result?.structured ?? null] as const);
  return { text: '', structured: Object.fromEntries(outputs) };
}

export async function findDeed(manager: EntityManager, key: VisitKey, status: RunStatus): Promise<Deed> {
  if (status === 'succeeded') return { outcome: 'done' };
  const calls = await readCalls(manager, key);
  const call = calls.find((each) => ['call', 'block'].includes(each.key) && each.status === 'succeeded');
  const result = call ? call.result : await resultOfBranches(manager, calls);
  if (result !== undefined) return { outcome: 'done', result };
  return { outcome: calls.some(mayHaveActed) ? 'unknown' : 'notDone' };
}

/** The visits of the earlier tries of the run $1 that succeeded. */
const OF_SUCCEEDED_TRIES = `runs own
  JOIN runs try ON try.id = own.first_try_id OR (try.first_try_id = own.first_try_id AND try.retry_of IS NOT NULL)
  JOIN run_visits v ON v.run_id = try.id
  WHERE own.id = $1 AND try.status = 'succeeded' AND try.created_at < own.created_at`;

/**
 * For each step of an ended run that was or may have been carried out and has an `undo`, latest first.
 * What a try that succeeded rests on is left standing.
 */
export async function planUndos(
  tx: RunTransaction,
  runId: string,
  definition: Runnable,
): Promise<PlannedUndo[]> {
  const undoable = allStepsOf(definition).filter(({ undo }) => undo);
  if (undoable.length === 0) return [];
  const visits = await runSql<VisitKey & { stepId: string; status: RunStatus }>(
    tx.manager,
    `WITH RECURSIVE ${performedIn('run_visits v WHERE v.run_id = $1')}
     SELECT p.run_id AS "runId", p.visit, p.item, v.step_id AS "stepId", v.status
     FROM (SELECT DISTINCT run_id, visit, item FROM performed WHERE step_id = ANY($2)) p
     JOIN run_visits v ON (v.run_id, v.number, v.item) = (p.run_id, p.visit, p.item)
     WHERE (v.item <> ${WHOLE_STEP}) = (v.step_id = ANY($3)) AND (v.started_at IS NOT NULL OR v.reused)
       AND (p.run_id, p.visit, p.item) NOT IN (
         WITH RECURSIVE ${performedIn(OF_SUCCEEDED_TRIES)} SELECT run_id, visit, item FROM performed)
       AND NOT ${isUndone('p')} AND NOT EXISTS (
         SELECT FROM run_undos u JOIN runs cleanup ON cleanup.id = u.cleanup_id AND cleanup.parent_id = $1
         WHERE (u.of_run_id, u.of_visit, u.of_item) = (p.run_id, p.visit, p.item))
     ORDER BY v.ended_at DESC, v.started_at DESC, v.number DESC, v.item DESC`,
    [
      runId,
      undoable.map(({ id }) => id),
      undoable.filter(({ each }) => each !== undefined).map(({ id }) => id),
    ],
  );
  const planned: PlannedUndo[] = [];
  for (const { stepId, status, ...of } of visits) {
    const { outcome } = await findDeed(tx.manager, of, status);
    if (outcome === 'unknown') planned.push({ stepId: undoIdOf(stepId, 'check'), of });
    if (outcome !== 'notDone') planned.push({ stepId: undoIdOf(stepId, 'undo'), of });
  }
  return planned;
}

export function storeUndos(tx: RunTransaction, cleanupId: string, undos: PlannedUndo[]): void {
  tx.send(
    `INSERT INTO run_undos (cleanup_id, visit, step_id, of_run_id, of_visit, of_item)
     SELECT $1, n, step_id, run_id, visit, item
     FROM unnest($2::text[], $3::uuid[], $4::int[], $5::int[]) WITH ORDINALITY u(step_id, run_id, visit, item, n)`,
    [
      cleanupId,
      undos.map(({ stepId }) => stepId),
      ...(['runId', 'visit', 'item'] as const).map((column) => undos.map(({ of }) => of[column])),
    ],
  );
}

/** Undefined past the last. */
export async function findUndo(
  manager: EntityManager,
  cleanupId: string,
  visit: number,
): Promise<PlannedUndo | undefined> {
  const [row] = await runSql<VisitKey & { stepId: string }>(
    manager,
    `SELECT step_id AS "stepId", of_run_id AS "runId", of_visit AS visit, of_item AS item
     FROM run_undos WHERE (cleanup_id, visit) = ($1, $2)`,
    [cleanupId, visit],
  );
  if (!row) return undefined;
  const { stepId, ...of } = row;
  return { stepId, of };
}
