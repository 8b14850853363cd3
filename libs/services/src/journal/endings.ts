import {
  type EndStatus,
  type Failure,
  isUncommitted,
  type Json,
  OPEN_CALL_STATUSES,
  type WaitVerdict,
  WHOLE_STEP,
} from '@forge/domain';
import { In } from 'typeorm';
import { findRows } from '../platform/rows';
import { asJson } from '../platform/sql';
import { sendRunSpan, type TracedRun } from '../platform/tracing';
import { Approval } from './approval-entity';
import { closeApproval } from './approvals';
import { updateCall } from './calls';
import { admitNext } from './concurrency';
import { Call, type Run } from './entities';
import { type EndedRun, type RunEnd, runEndHandlers } from './handlers';
import { chargeModelCall } from './spend';
import type { RunTransaction } from './transaction';
import { abandonTurn } from './turns';

/** A run, one of its visits, or one item of that. */
interface Extent {
  runId: string;
  visit?: number;
  item?: number;
}

type Ended = Omit<EndedRun, keyof RunEnd> &
  TracedRun &
  Pick<Run, 'createdAt' | 'conversationId' | 'definitionId' | 'maxConcurrency' | 'wakesParent'> & {
    kind: string;
    name: string;
  };

/** Ends a run that has nothing under way. False if it had ended already: end states are final. */
export async function endRun(tx: RunTransaction, runId: string, { status, error }: RunEnd): Promise<boolean> {
  const [ended] = await tx.query<Ended>(
    `UPDATE runs SET status = $2, error = $3, ended_at = $4, output = (
       SELECT output FROM run_visits WHERE run_id = $1 AND item = ${WHOLE_STEP} AND status = 'succeeded'
       ORDER BY number DESC LIMIT 1)
     WHERE id = $1 AND ended_at IS NULL
     RETURNING parent_id AS "parentId", issue_id AS "issueId", trigger_id AS "triggerId", notify, rehearsal, trigger, part,
       id, root_id AS "rootId", trace_parent AS "traceParent", created_at AS "createdAt", conversation_id AS "conversationId",
       definition_id AS "definitionId", max_concurrency AS "maxConcurrency", wakes_parent AS "wakesParent",
       (SELECT kind FROM definitions WHERE id = definition_id), (SELECT name FROM definitions WHERE id = definition_id)`,
    [runId, status, asJson(error), tx.now],
  );
  if (!ended) return false;
  tx.emit(runId, { type: 'run.status', status });
  tx.reports.push(({ log, meter }) => {
    const { name, trigger } = ended;
    sendRunSpan(ended, status, error?.code);
    if (trigger === 'part' || ended.rehearsal?.replay) return;
    log.info(
      { runId, workspaceId: tx.tree.workspaceId, of: name, trigger, status, code: error?.code },
      'A run ended',
    );
    meter.record('forge_runs_ended_total', { status, trigger }, 1);
  });
  if (ended.maxConcurrency !== null) await admitNext(tx, ended.definitionId);
  if (ended.parentId) tx.reconsider(ended.parentId);
  if (ended.parentId && ended.wakesParent) await tx.post({ kind: 'wake', runId: ended.parentId, key: runId });
  await runEndHandlers.announce(tx, { ...ended, status, error });
  return true;
}

/** For a parent that has continued as new since it started this run. */
export async function askForWake(
  tx: RunTransaction,
  runId: string,
): Promise<WaitVerdict | { kind: 'ended' }> {
  const sql = 'UPDATE runs SET wakes_parent = true WHERE id = $1 AND ended_at IS NULL RETURNING id';
  return (await tx.query(sql, [runId])).length > 0 ? { kind: 'wait', key: runId } : { kind: 'ended' };
}

/** Ends a run wherever it is, with all that it has under way, the runs that it started included. */
export async function abortRun(tx: RunTransaction, runId: string, end: Required<RunEnd>): Promise<boolean> {
  const open = await tx.query('SELECT FROM runs WHERE id = $1 AND ended_at IS NULL', [runId]);
  if (open.length === 0) return false;
  await abandonWork(tx, { runId }, end);
  return endRun(tx, runId, end);
}

/** Aborts a run from outside its workflow, which is then told to stop too. */
export async function stopRun(tx: RunTransaction, runId: string, end: Required<RunEnd>): Promise<boolean> {
  const aborted = await abortRun(tx, runId, end);
  if (aborted) await tx.post({ kind: 'cancel', runId });
  return aborted;
}

/** Closes the open calls, questions and visits in the extent. Raising their fences stops their writers. */
export async function abandonWork(tx: RunTransaction, extent: Extent, end: Required<RunEnd>): Promise<void> {
  for (const call of await findRows(tx.manager, Call, { ...extent, status: In(OPEN_CALL_STATUSES) })) {
    await abandonCall(tx, call, end.error);
  }
  for (const approval of await findRows(tx.manager, Approval, { ...extent, status: 'pending' })) {
    await closeApproval(tx, approval, { status: 'withdrawn', comment: end.error.message });
  }
  const closed = await tx.query<{ visit: number; item: number; stepId: string; status: EndStatus }>(
    `WITH closed AS (
       UPDATE run_visits SET ended_at = $6, fence = fence + 1, wait_reason = NULL, wake_at = NULL,
         status = CASE status WHEN 'queued' THEN 'cancelled' ELSE $4 END,
         error = CASE status WHEN 'queued' THEN NULL ELSE $5::json END
       WHERE run_id = $1 AND ended_at IS NULL AND number = coalesce($2, number) AND item = coalesce($3, item)
       RETURNING number, item, step_id, status, started_at)
     SELECT number AS visit, item, step_id AS "stepId", status FROM closed
     WHERE started_at IS NOT NULL ORDER BY item DESC`,
    [extent.runId, extent.visit, extent.item, end.status, asJson(end.error), tx.now],
  );
  for (const visit of closed) tx.emit(extent.runId, { type: 'step.status', ...visit });
}

export async function abandonCall(tx: RunTransaction, call: Call, why: Failure): Promise<void> {
  if (call.kind === 'model') return chargeModelCall(tx, call, { status: 'abandoned', error: why });
  if (call.childRunId && (await stopChild(tx, call, why)) === 'succeeded') return;
  if (isUncommitted(call)) {
    await updateCall(tx, call, {
      status: 'abandoned',
      error: why,
      sends: call.sends - 1,
      pendingCommit: null,
    });
    return;
  }
  // A side effect that has left may still happen, and the record must not say otherwise.
  const sent =
    call.kind === 'runtime' ? call.sends > 0 : call.status === 'started' || call.status === 'unknown';
  const left =
    sent &&
    (call.kind === 'runtime' ? !(await abandonTurn(tx, call)) : call.kind === 'tool' && !call.repeatable);
  await updateCall(tx, call, { status: left ? 'unknown' : 'abandoned', error: why });
}

/**
 * Cancels a call's run, whose workflow is told too, as the parent's may have let go of it. If that run has succeeded
 * already, so has the call, which is then closed: what it did stands, and may have to be undone.
 */
export async function stopChild(
  tx: RunTransaction,
  call: Call,
  why: Failure,
): Promise<'succeeded' | 'stopped'> {
  const sql = `SELECT output FROM runs WHERE id = $1 AND status = 'succeeded'`;
  const [done] = await tx.query<{ output: Json }>(sql, [call.childRunId]);
  if (done)
    await updateCall(tx, call, { status: 'succeeded', result: { text: '', structured: done.output } });
  else if (call.childRunId) await stopRun(tx, call.childRunId, { status: 'cancelled', error: why });
  return done ? 'succeeded' : 'stopped';
}
