import { type Failure, type Json, WHOLE_STEP, type WorkRef } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { preparedOn } from '../platform/prepared';
import { oneRow, runSql } from '../platform/sql';
import type { Run } from './entities';
import type { RunFacts } from './plan';
import { isRealRun } from './real-runs';

// What a step's templates and expressions can read of the visits before it, and of other runs.

const EARLIER = `run_id = $1 AND item = ${WHOLE_STEP} AND number < $2`;

/** The latest output, or approval's answer, of each of these steps. A rejected approval has both: who said no, and why. */
export async function readLatest(
  manager: EntityManager,
  column: 'output' | 'answer',
  runId: string,
  before: number,
  stepIds: string[],
): Promise<Record<string, Json>> {
  if (stepIds.length === 0) return {};
  const rows = await preparedOn(manager).query<{ id: string; output: Json }>(
    `SELECT id, output FROM unnest($3::text[]) id, LATERAL (
       SELECT ${column} AS output FROM run_visits WHERE ${EARLIER} AND step_id = id AND ${column} IS NOT NULL
       ORDER BY number DESC LIMIT 1) latest`,
    [runId, before, stepIds],
  );
  return Object.fromEntries(rows.map(({ id, output }) => [id, output]));
}

export async function readPrevious(
  manager: EntityManager,
  runId: string,
  before: number,
  after: number = 0,
): Promise<Json | undefined> {
  const [row] = await preparedOn(manager).query<{ output: Json }>(
    `SELECT output FROM run_visits WHERE ${EARLIER} AND number > $3 AND status = 'succeeded' ORDER BY number DESC LIMIT 1`,
    [runId, before, after],
  );
  return row?.output;
}

export async function readLastError(
  manager: EntityManager,
  runId: string,
  before: number,
  after: number = 0,
): Promise<string | undefined> {
  const [row] = await runSql<{ error: Failure }>(
    manager,
    `SELECT error FROM run_visits WHERE ${EARLIER} AND number > $3 AND error IS NOT NULL ORDER BY number DESC LIMIT 1`,
    [runId, before, after],
  );
  return row?.error.message;
}

export async function countSkipped(
  manager: EntityManager,
  { runId, visit, stepId }: WorkRef,
): Promise<number> {
  const sql = `SELECT count(*)::int FROM run_visits WHERE ${EARLIER} AND step_id = $3 AND status = 'skipped'`;
  return (await oneRow<{ count: number }>(manager, sql, [runId, visit, stepId])).count;
}

export function readEnding(manager: EntityManager, runId: string): Promise<Pick<Run, 'status' | 'error'>> {
  return oneRow(manager, 'SELECT status, error FROM runs WHERE id = $1', [runId]);
}

/** Draws only on runs that all who can see this one can see too, and that ended before it began. */
export async function readLastRun(manager: EntityManager, run: RunFacts): Promise<Json | undefined> {
  const [row] = await runSql<{ output: Json }>(
    manager,
    `SELECT output FROM runs
     WHERE definition_id = $1 AND memory_key = $2 AND status = 'succeeded' AND ended_at <= $3 AND part IS NULL
       AND (private_to IS NULL OR private_to = $4) AND root_definition_id IN ($1, $5) AND embed_id IS NULL AND ${isRealRun('runs')}
     ORDER BY ended_at DESC LIMIT 1`,
    [run.definitionId, run.memoryKey, run.createdAt, run.privateTo, run.rootDefinitionId],
  );
  return row?.output;
}
