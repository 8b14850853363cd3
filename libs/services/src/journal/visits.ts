import {
  type ConditionResult,
  type EndStatus,
  type Failure,
  hasEnded,
  type Json,
  WHOLE_STEP,
  type WorkRef,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { type Prepared, preparedOn } from '../platform/prepared';
import { asJson } from '../platform/sql';
import { Table } from '../platform/table';
import { Visit } from './entities';
import type { RunTransaction } from './transaction';

export type VisitKey = Pick<WorkRef, 'runId' | 'visit' | 'item'>;

export type VisitState = Pick<
  Visit,
  'status' | 'attempt' | 'fence' | 'input' | 'error' | 'nextStepId' | 'waitReason' | 'wakeAt' | 'startedAt'
>;

const STATE = `status, attempt, fence, input, error, next_step_id AS "nextStepId",
  wait_reason AS "waitReason", wake_at AS "wakeAt", started_at AS "startedAt"`;
export const AT_KEY = '(run_id, number, item) = ($1, $2, $3)';
const BEGIN_VISIT = `INSERT INTO run_visits AS v (run_id, number, item, step_id, status, attempt, fence, started_at)
  VALUES ($1, $2, $3, $4, 'running', $5, 1, $6)`;

export function keyOf({ runId, visit, item }: VisitKey): unknown[] {
  return [runId, visit, item];
}

export async function readVisit(manager: EntityManager, key: VisitKey): Promise<VisitState | undefined> {
  const [state] = await preparedOn(manager).query<VisitState>(
    `SELECT ${STATE} FROM run_visits WHERE ${AT_KEY}`,
    keyOf(key),
  );
  return state;
}

/** Whether this attempt may still write. Without a fence, any activity of the attempt may. */
export async function holdsVisit(tx: Prepared, ref: WorkRef, fence?: number): Promise<boolean> {
  const [visit] = await tx.query<Pick<Visit, 'status' | 'attempt' | 'fence'>>(
    `SELECT status, attempt, fence FROM run_visits WHERE ${AT_KEY}`,
    keyOf(ref),
  );
  if (!visit || hasEnded(visit.status) || visit.attempt > ref.attempt) return false;
  return fence === undefined || visit.fence === fence;
}

/** Opens the visit or takes it over. Undefined if it has ended, or has moved on to a later attempt. */
export async function claimVisit(tx: RunTransaction, ref: WorkRef): Promise<VisitState | undefined> {
  const [state] = await tx.query<VisitState>(
    `${BEGIN_VISIT}
     ON CONFLICT (run_id, number, item) DO UPDATE SET
       fence = v.fence + 1, attempt = $5, started_at = coalesce(v.started_at, $6),
       status = CASE v.status WHEN 'queued' THEN 'running' ELSE v.status END,
       wake_at = CASE WHEN v.wait_reason <> 'retry' THEN v.wake_at END,
       wait_reason = CASE WHEN v.wait_reason NOT IN ('retry', 'model', 'budget') THEN v.wait_reason END
     WHERE v.ended_at IS NULL AND v.attempt <= $5
     RETURNING ${STATE}`,
    [...keyOf(ref), ref.stepId, ref.attempt, tx.now],
  );
  if (state?.fence === 1) emitStatus(tx, ref, 'running');
  if (state?.status === 'waiting') tx.reconsider(ref.runId);
  return state;
}

/** A claim that needs no answer, for a visit that has not begun. */
export function beginVisit(tx: RunTransaction, ref: WorkRef): void {
  const sql = `${BEGIN_VISIT}
    ON CONFLICT (run_id, number, item) DO UPDATE SET status = 'running', fence = 1, started_at = $6`;
  tx.send(sql, [...keyOf(ref), ref.stepId, ref.attempt, tx.now]);
  tx.begun = ref;
  emitStatus(tx, ref, 'running');
}

export function updateVisit(tx: RunTransaction, key: VisitKey, changes: Partial<Visit>): Promise<void> {
  return new Table(tx.manager, Visit).update(
    { runId: key.runId, number: key.visit, item: key.item },
    changes,
  );
}

export function storeInput(tx: RunTransaction, key: VisitKey, input: Visit['input']): void {
  tx.send(`UPDATE run_visits SET input = $4 WHERE ${AT_KEY}`, [...keyOf(key), asJson(input)]);
}

/** As the visit first read it. */
export function storeMemory(tx: RunTransaction, key: VisitKey, memory: string): void {
  tx.send(`UPDATE run_visits SET memory = $4 WHERE ${AT_KEY} AND memory IS NULL`, [
    ...keyOf(key),
    asJson(memory),
  ]);
}

/** Refuses whatever this attempt still tries to write. */
export async function endAttempt(tx: RunTransaction, ref: WorkRef): Promise<void> {
  await tx.query(
    `UPDATE run_visits SET attempt = $4 + 1, fence = fence + 1 WHERE ${AT_KEY} AND attempt = $4 AND ended_at IS NULL`,
    [...keyOf(ref), ref.attempt],
  );
}

export interface VisitEnd {
  status: EndStatus | 'skipped';
  output?: Json;
  error?: Failure;
  conditions?: ConditionResult[];
  /** The step to go to, when it is not the next in order. */
  to?: string;
}

export function closeVisit(tx: RunTransaction, ref: WorkRef, end: VisitEnd): void {
  tx.send(
    `UPDATE run_visits SET status = $4, output = $5, error = $6, conditions = $7, next_step_id = $8,
       ended_at = $9, fence = fence + 1, wait_reason = NULL, wake_at = NULL
     WHERE ${AT_KEY}`,
    [...keyOf(ref), end.status, ...[end.output, end.error, end.conditions].map(asJson), end.to, tx.now],
  );
  emitStatus(tx, ref, end.status);
  // An item that begins and ends in one commit leaves the same ones under way.
  if (ref.item !== WHOLE_STEP && tx.begun !== ref) tx.reconsider(ref.runId);
}

function emitStatus(
  tx: RunTransaction,
  { runId, visit, item, stepId }: WorkRef,
  status: Visit['status'],
): void {
  tx.emit(runId, { type: 'step.status', visit, item, stepId, status });
}
