import {
  type CallStatus,
  effectOf,
  firstPosition,
  isReportedFailure,
  type JsonObject,
  outlineOf,
  type Runnable,
  sentBy,
  WHOLE_STEP,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Call } from '../journal/entities';
import type { RunFacts } from '../journal/plan';
import { runSql } from '../platform/sql';
import type { NewRun } from './compose';
import { isUndone, performedIn } from './performed';
import type { RetryPoint } from './retry-point';
import { surveyTakeover } from './takeover';

// What a retry takes over from the run before it, and what it would do a second time.

export interface SideEffect {
  runId: string;
  stepId: string;
  tool: string;
  args: JsonObject;
  status: CallStatus;
}

/**
 * The calls that are not repeatable and were sent from this point on, by this run or any other try of it.
 * One that the other side refused, or that has been undone, is not among them.
 */
export async function findSideEffects(
  manager: EntityManager,
  run: RunFacts,
  point: RetryPoint,
): Promise<SideEffect[]> {
  const { items, parts } = await surveyTakeover(manager, run.id, point);
  const kept = [
    ...items.map(({ runId, visit, item }) => ({ runId, first: visit, last: visit, item })),
    ...parts.map((part) => ({
      runId: part.run.id,
      first: 1,
      last: (part.point?.reused ?? part.visits).length,
      item: null,
    })),
  ];
  const keptVisits = `unnest($4::uuid[], $5::int[], $6::int[], $7::int[]) kept(run_id, first, last, item)
    JOIN run_visits v ON v.run_id = kept.run_id AND v.number BETWEEN kept.first AND kept.last AND v.item = coalesce(kept.item, v.item)`;
  const isRepeated = `c.kind <> 'model' AND NOT ${isUndone('c')}
    AND (c.run_id, c.visit, c.item) NOT IN (SELECT run_id, visit, item FROM performed)`;
  // A later try may have come another way, and so have reached a call in fewer visits.
  const isOffTheWay = `EXISTS (
    SELECT FROM runs later JOIN run_visits v ON (v.run_id, v.number, v.item) = (later.id, c.visit, ${WHOLE_STEP})
    WHERE later.id = c.run_id AND later.created_at > (SELECT created_at FROM runs WHERE id = $8) AND v.step_id <> ($9::text[])[c.visit])`;
  // A try with a corrected list has other items under the same numbers.
  const isKeptItem = `c.visit = $2 AND c.item = ANY($3) AND EXISTS (
    SELECT FROM run_visits own JOIN run_visits ours ON (ours.run_id, ours.number, ours.item) = ($8, own.number, own.item)
    WHERE (own.run_id, own.number, own.item) = (c.run_id, c.visit, c.item)
      AND own.item_value::text IS NOT DISTINCT FROM ours.item_value::text)`;
  const rows = await runSql<Omit<SideEffect, 'args'> & Pick<Call, 'request' | 'error' | 'inDoubt'>>(
    manager,
    `WITH RECURSIVE ${performedIn(keptVisits)}, repeated AS (
       SELECT c.run_id, c.visit, c.item, c.number, c.child_run_id FROM run_calls c
       WHERE c.run_id IN (
           SELECT $1::uuid UNION ALL SELECT id FROM runs WHERE first_try_id = $1 AND retry_of IS NOT NULL)
         AND (c.visit >= $2 OR ${isOffTheWay}) AND NOT (${isKeptItem}) AND ${isRepeated}
       UNION ALL
       SELECT c.run_id, c.visit, c.item, c.number, c.child_run_id
       FROM repeated r JOIN run_calls c ON c.run_id = r.child_run_id AND ${isRepeated})
     SELECT c.run_id AS "runId", v.step_id AS "stepId", c.name AS tool, c.request, c.status, c.error, c.in_doubt AS "inDoubt"
     FROM repeated r JOIN run_calls c USING (run_id, visit, item, number)
     JOIN run_visits v ON (v.run_id, v.number, v.item) = (c.run_id, c.visit, c.item)
     WHERE (c.sends > 0 OR c.in_doubt) AND (c.kind = 'runtime' OR (c.kind = 'tool' AND NOT c.repeatable))
     ORDER BY c.started_at`,
    [
      run.firstTryId,
      point.visit,
      items.filter(({ runId }) => runId === run.id).map(({ item }) => item),
      ...(['runId', 'first', 'last', 'item'] as const).map((column) => kept.map((each) => each[column])),
      run.id,
      point.reused.map(({ stepId }) => stepId),
    ],
  );
  return rows.flatMap(({ request, error, inDoubt, ...effect }) =>
    effect.status === 'failed' && isReportedFailure(error) && !inDoubt
      ? []
      : { ...effect, args: sentBy(effectOf({ request })) },
  );
}

export function asRetry(newRun: NewRun, definition: Runnable, source: RunFacts, point: RetryPoint): NewRun {
  const reused = point.reused.map(({ stepId }) => stepId);
  const position = firstPosition(outlineOf(definition), reused, point.stepId);
  return {
    ...newRun,
    position,
    retryOf: source.id,
    firstTryId: source.firstTryId,
    resumesFrom: point.resumesFrom,
  };
}
