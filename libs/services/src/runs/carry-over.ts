import { WHOLE_STEP } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';
import type { NewRun } from './compose';
import { originOfVisit, performedIn } from './performed';

/** Gives a retry what its run had before the retry's first visit. Calls, and so cost, stay where they were made. */
export async function carryOver(manager: EntityManager, retry: NewRun): Promise<void> {
  const parameters = [retry.id, retry.retryOf, retry.position.visit];
  const columns =
    'number, item, step_id, status, item_value, input, output, log, answer, error, conditions, next_step_id';
  await runSql(
    manager,
    `INSERT INTO run_visits (run_id, ${columns}, origin_run_id, origin_item, reused, ended_at)
     SELECT $1, ${columns}, ${originOfVisit('v')}, true, now() FROM run_visits v WHERE run_id = $2 AND number < $3`,
    parameters,
  );

  // An event that a later visit took was the answer to something that the retry asks afresh.
  // So was any that was taken within a block which starts over.
  const resumes = retry.resumesFrom !== null;
  await runSql(
    manager,
    `INSERT INTO run_signals (run_id, name, key, body, received_at, taken_in, taken_by)
     SELECT $1, name, key, body, received_at, taken_in,
       CASE WHEN taken_in IS NOT NULL THEN taken_by ELSE nullif(taken_by, $3) END
     FROM run_signals WHERE run_id = $2 AND coalesce(taken_by, $3) <= $3 AND ($4 OR taken_in IS NULL OR taken_by < $3)`,
    [...parameters, resumes],
  );
  if (retry.ownerId) {
    // A block's events are its owner's, and go by the same rule.
    await runSql(
      manager,
      `WITH RECURSIVE ${performedIn('run_visits v WHERE v.run_id = $2 AND v.number > $3')}
       DELETE FROM run_signals WHERE run_id = $1
         AND taken_in IN (SELECT r.first_try_id || '/' || p.visit FROM performed p JOIN runs r ON r.id = p.run_id)`,
      [retry.ownerId, retry.retryOf, retry.position.visit],
    );
  }

  await runSql(
    manager,
    `WITH kept AS (
       SELECT number AS visit, item FROM run_visits WHERE run_id = $2 AND (number < $3 OR (
         $5 AND number = $3 AND item <> ${WHOLE_STEP} AND status = 'succeeded')))
     INSERT INTO run_files (run_id, file_id, root_id, visit, item, created_at)
     SELECT $1, f.file_id, $4, kept.visit, kept.item, f.created_at
     FROM run_files f JOIN runs maker ON maker.id = f.run_id
     LEFT JOIN run_calls c ON c.run_id = $2 AND c.child_run_id = ANY(maker.lineage)
     JOIN kept ON (kept.visit, kept.item) = (coalesce(c.visit, f.visit), coalesce(c.item, f.item))
     WHERE f.root_id = (SELECT root_id FROM runs WHERE id = $2) AND (f.run_id = $2 OR c.run_id IS NOT NULL)
     ON CONFLICT DO NOTHING`,
    [...parameters, retry.rootId, resumes],
  );
}
