import {
  latestPosition,
  type Progress,
  progressAfter,
  type Retried,
  type RunInput,
  type StepTally,
  WHOLE_STEP,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';

/**
 * Takes the input that a run's workflow started with to where the run is now. Timers, questions, calls and children need
 * nothing here, as `advance` finds those by itself.
 */
export async function resumeInput(manager: EntityManager, start: RunInput): Promise<RunInput> {
  const { runId, outline } = start;
  const later = await runSql<StepTally>(
    manager,
    `SELECT step_id AS "stepId", count(*)::int AS visits, max(number) AS latest FROM run_visits
     WHERE run_id = $1 AND number > $2 AND item = ${WHOLE_STEP} GROUP BY step_id`,
    [runId, start.position.visit],
  );
  const position = latestPosition(outline, start.position, later);
  return { ...start, position, progress: await readRetries(manager, runId, position.visit) };
}

async function readRetries(manager: EntityManager, runId: string, visit: number): Promise<Progress> {
  const rows = await runSql<{ item: number; retried: Retried; retryAt: Date | null }>(
    manager,
    `SELECT item, retried, CASE wait_reason WHEN 'retry' THEN wake_at END AS "retryAt" FROM run_visits
     WHERE run_id = $1 AND number = $2 AND ended_at IS NULL AND retried IS NOT NULL`,
    [runId, visit],
  );
  const items: Record<number, Progress> = {};
  let whole: Progress = { attempt: 1, failures: 0 };
  for (const { item, retried, retryAt } of rows) {
    const progress = progressAfter(retried, retryAt?.getTime());
    if (item === WHOLE_STEP) whole = progress;
    else items[item] = progress;
  }
  return { ...whole, items };
}
