import { type PlacedStep, type Step, type Trial, type Vantage, vantagesOf, WHOLE_STEP } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';

interface Seen {
  stepId: string;
  runId: string;
  visit: number;
  /** How often its run had reached the step by then. */
  count: number;
}

/** A run with its blocks, branches and clean-up, and without the runs that it called. */
const PARTS = `WITH RECURSIVE parts AS (
  SELECT id, part, created_at FROM runs WHERE id = $1
  UNION ALL SELECT r.id, r.part, r.created_at FROM runs r JOIN parts ON r.parent_id = parts.id WHERE r.part IS NOT NULL)`;

/** Of each step the latest visit, but one that failed before one that did not, as that is the one to mend. */
function visitsOf(manager: EntityManager, runId: string): Promise<Seen[]> {
  return runSql<Seen>(
    manager,
    `${PARTS} SELECT DISTINCT ON (step_id) step_id AS "stepId", run_id AS "runId", number AS visit,
       count(*) OVER (PARTITION BY run_id, step_id ORDER BY number)::int AS count
     FROM parts JOIN run_visits v ON v.run_id = parts.id AND v.item = ${WHOLE_STEP}
     ORDER BY step_id, status = 'failed' DESC, parts.created_at DESC, number DESC`,
    [runId],
  );
}

async function listWithin(
  manager: EntityManager,
  runId: string,
  { stepId, branch }: Vantage,
): Promise<string | undefined> {
  const [part] = await runSql<{ id: string }>(
    manager,
    `${PARTS} SELECT id FROM parts WHERE part->>'stepId' = $2 AND part->>'branch' IS NOT DISTINCT FROM $3
     ORDER BY created_at DESC LIMIT 1`,
    [runId, stepId, branch ?? null],
  );
  return part?.id;
}

/** Where in an earlier run a step stands for its trial, and which visit of the step that is. */
export async function findSource(
  manager: EntityManager,
  runId: string,
  place: PlacedStep<Step>,
): Promise<{ source: Trial['source']; count: number }> {
  const visits = new Map((await visitsOf(manager, runId)).map((seen) => [seen.stepId, seen]));
  for (const vantage of vantagesOf(place)) {
    const seen = visits.get(vantage.stepId);
    if (!seen) continue;
    if (vantage.is !== 'inside') {
      const source = { runId: seen.runId, visit: seen.visit + Number(vantage.is === 'after') };
      return { source, count: vantage.stepId === place.step.id ? seen.count : 1 };
    }
    const part = await listWithin(manager, runId, vantage);
    if (part) return { source: { runId: part, visit: 1 }, count: 1 };
  }
  // A step of `finally` that is new sees the whole run, and a new first step none of it.
  const last = Math.max(
    0,
    ...[...visits.values()].flatMap((seen) => (seen.runId === runId ? seen.visit : [])),
  );
  return { source: { runId, visit: place.path[0] === 'finally' ? last + 1 : 1 }, count: 1 };
}
