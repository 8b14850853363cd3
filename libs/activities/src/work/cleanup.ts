import { type CleanupPart, type Failure, readUndoId, stepsOf, WHOLE_STEP, type WorkRef } from '@forge/domain';
import { findUndo } from '@forge/services';
import type { RunEnd, RunPlan, RunTransaction } from '@forge/services/journal';
import { failureOf } from '../failures';

/** However an undo ends, the next follows, and after the last, `finally`. Undefined when nothing is left. */
export async function stepAfterUndo(
  tx: RunTransaction,
  plan: RunPlan,
  ref: WorkRef,
): Promise<string | undefined> {
  const next = await findUndo(tx.manager, ref.runId, ref.visit + 1);
  return next?.stepId ?? stepsOf(plan.definition).find(({ id }) => !readUndoId(id).role)?.id;
}

/** A clean-up has failed if an undo has. One that a person rejected was left on purpose. */
export async function withFailedUndos(
  tx: RunTransaction,
  runId: string,
  { undos }: CleanupPart,
  end: RunEnd,
): Promise<RunEnd> {
  const visits = await tx.query<{ stepId: string; error: Failure }>(
    `SELECT step_id AS "stepId", error FROM run_visits
     WHERE run_id = $1 AND item = ${WHOLE_STEP} AND number <= $2 AND status IN ('failed', 'rejected') ORDER BY number`,
    [runId, undos],
  );
  const faults = visits
    .filter(({ error }) => error.code !== 'rejected')
    .map(({ stepId, error }) => `The step ${readUndoId(stepId).stepId} was not undone: ${error.message}`);
  if (faults.length === 0) return end;
  const message = [...faults, ...(end.error ? [end.error.message] : [])].join('\n');
  return { status: 'failed', error: failureOf('undo_failed', message) };
}
