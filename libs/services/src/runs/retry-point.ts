import {
  ForgeError,
  type ReusedVisit,
  type Runnable,
  type RunStatus,
  stepsOf,
  WHOLE_STEP,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Run } from '../journal/entities';
import type { RunFacts } from '../journal/plan';
import { runSql } from '../platform/sql';
import { mayBeUndone, performedIn } from './performed';

export interface RetryPoint {
  stepId: string;
  visit: number;
  /** The visits before it. */
  reused: ReusedVisit[];
  /** Set if the visit keeps its items and branches as far as they got: its own step, or the step in it to go back to. */
  resumesFrom: string | null;
}

interface PastVisit extends ReusedVisit {
  number: number;
  status: RunStatus;
}

/** A step that was undone, or that a retry is to start from, by the run's own visit and item that it is or is in. */
interface Mark {
  stepId: string;
  visit: number;
  item: number;
  isTop: boolean;
  undone: boolean;
}

export function findMarks(manager: EntityManager, runId: string, from: string | null): Promise<Mark[]> {
  return runSql(
    manager,
    `WITH RECURSIVE ${performedIn('run_visits v WHERE v.run_id = $1')}
     SELECT * FROM (
       SELECT step_id AS "stepId", top AS visit, top_item AS item, is_top AS "isTop", ${mayBeUndone('p')} AS undone
       FROM performed p) marked
     WHERE undone OR "stepId" = $2 ORDER BY visit`,
    [runId, from],
  );
}

async function readVisits(manager: EntityManager, run: RunFacts, definition: Runnable): Promise<PastVisit[]> {
  const visits = await runSql<PastVisit>(
    manager,
    `SELECT number, step_id AS "stepId", next_step_id AS "nextStepId", status FROM run_visits
     WHERE run_id = $1 AND item = ${WHOLE_STEP} ORDER BY number`,
    [run.id],
  );
  // A run that ended before its own first step has no row for it.
  const first = stepsOf(definition)[run.position.step];
  return first && visits.length < run.position.visit ? withUnbegun(visits, first.id) : visits;
}

function withUnbegun(visits: PastVisit[], stepId: string): PastVisit[] {
  return [...visits, { number: visits.length + 1, stepId, nextStepId: null, status: 'cancelled' }];
}

/** At the visit `wanted`, unless an earlier one has been undone. `from` is the step that was asked for, if one was. */
function pointAt(visits: PastVisit[], wanted: PastVisit, marks: Mark[], from: string | null): RetryPoint {
  const undone = marks.filter((mark) => mark.undone);
  const chosen = visits[Math.min(wanted.number, undone[0]?.visit ?? Infinity) - 1] ?? wanted;
  const asked = chosen === wanted ? from : null;
  const within = undone.filter(({ visit }) => visit === chosen.number);
  const startsOver =
    within.some(({ isTop, item }) => isTop && item === WHOLE_STEP) ||
    (chosen.status === 'succeeded' && (asked === null ? within.length === 0 : asked === chosen.stepId));
  return {
    stepId: chosen.stepId,
    visit: chosen.number,
    reused: visits.slice(0, chosen.number - 1),
    resumesFrom: startsOver ? null : (asked ?? chosen.stepId),
  };
}

/**
 * By default the visit at which the run ended, or the first that was undone. Else the last visit of a step, or of the
 * block that it is in, or a numbered visit.
 */
export async function findRetryPoint(
  manager: EntityManager,
  run: RunFacts,
  definition: Runnable,
  { step = null, visit = null }: { step?: string | null; visit?: number | null } = {},
): Promise<RetryPoint> {
  const visits = await readVisits(manager, run, definition);
  const marks = await findMarks(manager, run.id, step);
  const wanted = visits.findLast(
    (each) => each.number === (visit ?? each.number) && reaches(each, marks, step),
  );
  if (!wanted) {
    const reached = [...new Set(visits.map(({ stepId }) => stepId))].join(', ');
    throw new ForgeError('BAD_INPUT', `The run never reached that step. It reached: ${reached}.`, {
      field: 'from',
    });
  }
  const isAsked = step !== null || visit !== null;
  const point = pointAt(visits, wanted, marks, isAsked ? (step ?? wanted.stepId) : null);
  if (!isAsked || point.visit === wanted.number) return point;
  throw new ForgeError(
    'BAD_INPUT',
    `The step ${marks.find(({ undone }) => undone)?.stepId} was undone, so its output cannot be reused. ` +
      `Retry from ${point.stepId} or an earlier step.`,
    { field: 'from' },
  );
}

function reaches({ number, stepId }: PastVisit, marks: Mark[], step: string | null): boolean {
  return stepId === (step ?? stepId) || marks.some((mark) => mark.visit === number && mark.stepId === step);
}

/**
 * Where a block or a branch is taken up: at `from` if it got there, and otherwise where it ended. Undefined if it
 * succeeded, and all of it still stands.
 */
export async function findPartPoint(
  manager: EntityManager,
  part: Run,
  definition: Runnable,
  from: string | null,
): Promise<{ visits: ReusedVisit[]; point: RetryPoint | undefined }> {
  let visits = await readVisits(manager, part, definition);
  const marks = await findMarks(manager, part.id, from);
  const asked = from === null ? undefined : visits.findLast((each) => reaches(each, marks, from));
  if (!asked && part.status === 'succeeded' && !marks.some(({ undone }) => undone))
    return { visits, point: undefined };

  // A branch that is stopped lets its call finish, and so is often between two steps.
  const ids = stepsOf(definition).map(({ id }) => id);
  const last = visits.at(-1);
  const hasPassed = last?.status === 'succeeded' || last?.status === 'skipped';
  const next = last?.nextStepId ?? (hasPassed ? ids[ids.indexOf(last.stepId) + 1] : undefined);
  if (part.status === 'cancelled' && next !== undefined) visits = withUnbegun(visits, next);

  const wanted = asked ?? visits.at(-1);
  return { visits, point: wanted && pointAt(visits, wanted, marks, asked ? from : null) };
}
