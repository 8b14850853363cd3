import {
  type Batch,
  type CallResult,
  type Failure,
  ForgeError,
  LIMITS,
  type Observed,
  scoresOf,
} from '@forge/domain';
import { type EntityManager, In, IsNull } from 'typeorm';
import { requireRole } from '../access/actors';
import { recordAudit } from '../audit/record';
import { wakeAwaiting } from '../copilot-agent/awaited';
import { stopRun } from '../journal/endings';
import type { Run } from '../journal/entities';
import { inRunTree } from '../journal/in-run-tree';
import { openPins, startOf } from '../journal/plan';
import { post, type Posted, transactAndPost } from '../platform/outbox';
import type { Context, Platform } from '../platform/platform';
import { findRows, updateRows } from '../platform/rows';
import { runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { composeRun, insertRun, type NewRun } from '../runs/compose';
import { IS_SEARCH, passagesOf } from '../runs/sources';
import { EvaluationCase, EvaluationRun } from './entities';
import { startOfCase } from './files';
import { getEvaluationRun } from './find';

// How an evaluation moves on: by its workflow, or by a cancellation.

const BATCH = 200;
const OPEN = In(['queued', 'running']);

export async function findEvaluationRun({ db }: Platform, id: string): Promise<EvaluationRun | undefined> {
  return (await findRows(db.manager, EvaluationRun, { id }))[0];
}

export async function findOpenCase(
  { db }: Platform,
  evaluationRunId: string,
  number: number,
): Promise<EvaluationCase | undefined> {
  return (await findRows(db.manager, EvaluationCase, { evaluationRunId, number, status: OPEN }))[0];
}

/** The cases that are left. With none, it ends the evaluation. */
export async function nextCases(platform: Platform, id: string): Promise<Batch> {
  const evaluation = await findEvaluationRun(platform, id);
  const open = await runSql<{ number: number }>(
    platform.db.manager,
    `SELECT number FROM evaluation_cases WHERE evaluation_run_id = $1 AND status IN ('queued', 'running') ORDER BY number LIMIT ${BATCH}`,
    [id],
  );
  if (evaluation?.status === 'cancelled') await stopRuns(platform, evaluation);
  if (evaluation?.status === 'running' && open.length === 0) await conclude(platform, evaluation);
  return {
    items: open.map(({ number }) => number),
    atOnce: evaluation?.settings.concurrency ?? LIMITS.defaultConcurrency,
  };
}

async function conclude(
  platform: Platform,
  { id, workspaceId, settings, caseCount }: EvaluationRun,
): Promise<void> {
  const { db, wakeups } = platform;
  const sql = 'SELECT scores FROM evaluation_cases WHERE evaluation_run_id = $1 AND error IS NULL';
  const passes = new Map<string, number>();
  for (const { scores } of await runSql<Pick<EvaluationCase, 'scores'>>(db.manager, sql, [id])) {
    for (const { scorer, passed } of scores) passes.set(scorer, (passes.get(scorer) ?? 0) + Number(passed));
  }
  const scores = scoresOf(settings.scorers, passes, caseCount);
  const status = scores.every(({ passed }) => passed) ? 'passed' : 'failed';
  await transactAndPost(platform, async (manager) => {
    await updateRows(
      manager,
      EvaluationRun,
      { id, endedAt: IsNull() },
      { status, scores, endedAt: new Date() },
    );
    return wakeAwaiting(manager, id);
  });
  wakeups.notify(topics.evaluations(workspaceId));
}

/** A case that has ended stays as it is. */
export async function updateCase(
  { db, wakeups }: Platform,
  { workspaceId }: EvaluationRun,
  { evaluationRunId, number }: EvaluationCase,
  changes: Partial<EvaluationCase>,
): Promise<void> {
  await updateRows(db.manager, EvaluationCase, { evaluationRunId, number, status: OPEN }, changes);
  wakeups.notify(topics.evaluations(workspaceId));
}

async function composeCase(
  manager: EntityManager,
  evaluation: EvaluationRun,
  { given }: EvaluationCase,
): Promise<NewRun> {
  const { id, workspaceId, actorId: userId, actorRole: role, targetId, isPrivate } = evaluation;
  const { sideEffects = false, approvals, stubs = {} } = evaluation.settings;
  const pinned = await openPins(manager, evaluation.pins);
  const start = await startOfCase(manager, evaluation.evaluationId, given);
  return {
    ...composeRun({ workspaceId, userId, role }, pinned, pinned.byId(targetId).name, start),
    trigger: 'evaluation',
    notify: null,
    privateTo: isPrivate ? userId : null,
    sharedCapId: id,
    rehearsal: { evaluationId: id, sideEffects, approves: !sideEffects && approvals !== 'reject', stubs },
  };
}

/** Accepts the case's run, once. A case that no run can be made of fails. */
export async function startCase(
  platform: Platform,
  evaluation: EvaluationRun,
  queued: EvaluationCase,
): Promise<void> {
  const { evaluationRunId, number } = queued;
  try {
    await transactAndPost(platform, async (manager) => {
      const newRun = await composeCase(manager, evaluation, queued);
      const { affected } = await manager.update<object>(
        EvaluationCase,
        { evaluationRunId, number, status: 'queued' },
        { status: 'running', runId: newRun.id },
      );
      const run = affected ? await insertRun(manager, newRun) : undefined;
      if (!run) return [];
      const start = startOf(run, (await openPins(manager, run.pins)).byId(run.definitionId));
      return [await post(manager, start)];
    });
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    await updateCase(platform, evaluation, queued, { status: 'failed', error: error.message });
  }
  for (const topic of [topics.runs, topics.evaluations])
    platform.wakeups.notify(topic(evaluation.workspaceId));
}

/** What the run, and those under it, called and found. Its clean-up may still be under way, and does not count. */
export async function observe(
  { db }: Platform,
  { id, output }: Pick<Run, 'id' | 'output'>,
): Promise<Observed> {
  const calls = await runSql<{ name: string; key: string; result: CallResult | null }>(
    db.manager,
    `SELECT c.name, c.key, CASE WHEN ${IS_SEARCH} THEN c.result END AS result FROM run_calls c
     WHERE c.run_id IN (SELECT $1::uuid UNION ALL SELECT id FROM runs WHERE parent_id IS NOT NULL AND root_id = $1)
       AND c.kind IN ('tool', 'run', 'runtimeTool') AND (c.sends > 0 OR c.status = 'succeeded')
       AND NOT EXISTS (SELECT FROM runs r JOIN runs cleanup ON cleanup.id = ANY(r.lineage)
         WHERE r.id = c.run_id AND cleanup.parent_id = $1 AND cleanup.trigger = 'cleanup')`,
    [id],
  );
  // The search that comes before a prompt is Forge's, and no choice of the agent's.
  const tools = [...new Set(calls.filter(({ key }) => key !== 'knowledge').map(({ name }) => name))];
  return { output, tools, passages: passagesOf(calls.flatMap(({ result }) => (result ? { result } : []))) };
}

export function stopCaseRun(
  platform: Platform,
  { workspaceId }: EvaluationRun,
  runId: string,
  error: Failure,
): Promise<void> {
  return inRunTree(platform, { rootId: runId, workspaceId }, async (tx) => {
    const status = error.code === 'cancelled' ? 'cancelled' : 'failed';
    await stopRun(tx, runId, { status, error });
  });
}

async function stopRuns(platform: Platform, evaluation: EvaluationRun): Promise<void> {
  const open = await runSql<{ id: string }>(
    platform.db.manager,
    `SELECT r.id FROM evaluation_cases c JOIN runs r ON r.id = c.run_id WHERE c.evaluation_run_id = $1 AND r.ended_at IS NULL`,
    [evaluation.id],
  );
  for (const { id } of open)
    await stopCaseRun(platform, evaluation, id, {
      code: 'cancelled',
      message: 'Its evaluation was cancelled.',
    });
}

/** The cases that have ended keep their results. An evaluation that has ended stays as it is. */
export async function cancelEvaluation(ctx: Context, wanted: string): Promise<EvaluationRun> {
  requireRole(ctx.actor, 'builder');
  const evaluation = await getEvaluationRun(ctx, wanted);
  const { id } = evaluation;
  await transactAndPost(ctx, async (manager) => {
    const messages = await markCancelled(manager, id);
    if (messages.length === 0) return [];
    await recordAudit(manager, ctx.actor, {
      action: 'evaluation.cancelled',
      subject: { type: 'evaluationRun', id, name: id },
    });
    return messages;
  });
  await stopRuns(ctx, evaluation);
  ctx.wakeups.notify(topics.evaluations(ctx.actor.workspaceId));
  return getEvaluationRun(ctx, id);
}

/** Returns no message if it had ended. */
export async function markCancelled(manager: EntityManager, id: string): Promise<Posted[]> {
  const ended = await manager.update<object>(
    EvaluationRun,
    { id, endedAt: IsNull() },
    { status: 'cancelled', endedAt: new Date() },
  );
  if (!ended.affected) return [];
  await updateRows(manager, EvaluationCase, { evaluationRunId: id, status: OPEN }, { status: 'cancelled' });
  // Its workflow stops the runs too, in case this process ends first.
  return [await post(manager, { kind: 'evaluate', runId: id }), ...(await wakeAwaiting(manager, id))];
}
