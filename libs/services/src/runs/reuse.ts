import {
  type CallStatus,
  effectOf,
  firstPosition,
  ForgeError,
  isReportedFailure,
  type JsonObject,
  outlineOf,
  type ReusedVisit,
  type Runnable,
  type RunStatus,
  sentBy,
  stepsOf,
  WHOLE_STEP,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Call } from '../journal/entities';
import type { RunFacts } from '../journal/plan';
import { runSql } from '../platform/sql';
import type { RunDraft } from './draft';

// What a retry takes over from the run before it, and what it would do a second time.

export interface RetryPoint {
  stepId: string;
  visit: number;
  /** The visits before it. */
  reused: ReusedVisit[];
  /** The visit did not succeed, so those of its items that did are kept. */
  keepsItems: boolean;
}

export interface SideEffect {
  runId: string;
  stepId: string;
  tool: string;
  args: JsonObject;
  status: CallStatus;
}

/** By default the visit at which the run ended; else the last visit of a step, or a numbered visit. */
export async function findRetryPoint(
  manager: EntityManager,
  run: RunFacts,
  definition: Runnable,
  from: { step?: string | null; visit?: number | null } = {},
): Promise<RetryPoint> {
  const steps = stepsOf(definition);
  const visits = await runSql<ReusedVisit & { number: number; status: RunStatus }>(
    manager,
    `SELECT number, step_id AS "stepId", next_step_id AS "nextStepId", status FROM run_visits
     WHERE run_id = $1 AND item = ${WHOLE_STEP} ORDER BY number`,
    [run.id],
  );
  // A run that ended before its own first step has no row for it.
  const first = steps[run.position.step];
  if (first && visits.length < run.position.visit) {
    visits.push({ number: run.position.visit, stepId: first.id, nextStepId: null, status: 'cancelled' });
  }

  const chosen = visits.findLast(
    ({ stepId, number }) => stepId === (from.step ?? stepId) && number === (from.visit ?? number),
  );
  if (!chosen) {
    const reached = [...new Set(visits.map((visit) => visit.stepId))].join(', ');
    throw new ForgeError('BAD_INPUT', `The run never reached that step. It reached: ${reached}.`, {
      field: 'from',
    });
  }
  return {
    stepId: chosen.stepId,
    visit: chosen.number,
    reused: visits.slice(0, chosen.number - 1),
    keepsItems: chosen.status !== 'succeeded',
  };
}

/**
 * The calls that are not repeatable and were sent from this point on, by this run or any other try of it.
 * One that the other side refused is not among them.
 */
export async function findSideEffects(
  manager: EntityManager,
  run: RunFacts,
  point: RetryPoint,
): Promise<SideEffect[]> {
  const rows = await runSql<Omit<SideEffect, 'args'> & Pick<Call, 'request' | 'error' | 'inDoubt'>>(
    manager,
    `WITH RECURSIVE repeated AS (
       SELECT c.run_id, c.visit, c.item, c.number, c.child_run_id FROM run_calls c
       WHERE c.run_id IN (
           SELECT $1::uuid UNION ALL SELECT id FROM runs WHERE first_try_id = $1 AND retry_of IS NOT NULL)
         AND c.visit >= $3 AND c.kind <> 'model' AND NOT ($4 AND c.visit = $3 AND EXISTS (
           SELECT FROM run_visits v WHERE (v.run_id, v.number, v.item) = ($2, c.visit, c.item) AND v.status = 'succeeded'))
       UNION ALL
       SELECT c.run_id, c.visit, c.item, c.number, c.child_run_id
       FROM repeated r JOIN run_calls c ON c.run_id = r.child_run_id AND c.kind <> 'model')
     SELECT c.run_id AS "runId", v.step_id AS "stepId", c.name AS tool, c.request, c.status, c.error, c.in_doubt AS "inDoubt"
     FROM repeated r JOIN run_calls c USING (run_id, visit, item, number)
     JOIN run_visits v ON (v.run_id, v.number, v.item) = (c.run_id, c.visit, c.item)
     WHERE (c.sends > 0 OR c.in_doubt) AND (c.kind = 'runtime' OR (c.kind = 'tool' AND NOT c.repeatable))
     ORDER BY c.started_at`,
    [run.firstTryId, run.id, point.visit, point.keepsItems],
  );
  return rows.flatMap(({ request, error, inDoubt, ...effect }) =>
    effect.status === 'failed' && isReportedFailure(error) && !inDoubt
      ? []
      : { ...effect, args: sentBy(effectOf({ request })) },
  );
}

export function asRetry(
  draft: RunDraft,
  definition: Runnable,
  source: RunFacts,
  point: RetryPoint,
): RunDraft {
  const reused = point.reused.map(({ stepId }) => stepId);
  const position = firstPosition(outlineOf(definition), reused, point.stepId);
  return { ...draft, position, retryOf: source.id, firstTryId: source.firstTryId };
}
