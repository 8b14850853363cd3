import { WHOLE_STEP } from '@forge/domain';

// SQL that follows a run's visits down into its blocks and branches, and back to the try in which each was performed.

/** The run and the item in which the visit `v` was performed. Its number is the same there. */
export function originOfVisit(v: string): string {
  const origin = (column: string): string =>
    `coalesce(CASE WHEN ${v}.reused THEN ${v}.origin_${column} END, ${v}.${column})`;
  return `${origin('run_id')}, ${origin('item')}`;
}

/**
 * For WITH RECURSIVE: the table `performed`, of the visits `v` that `from` selects and all within them. `top` and
 * `top_item` name the selected visit that each is, which `is_top` says, or is in.
 */
export function performedIn(from: string): string {
  return `performed (top, top_item, is_top, step_id, visit, run_id, item) AS (
    SELECT v.number, v.item, true, v.step_id, v.number, ${originOfVisit('v')} FROM ${from}
    UNION
    SELECT p.top, p.top_item, false, v.step_id, v.number, ${originOfVisit('v')} FROM performed p
    JOIN run_calls c ON (c.run_id, c.visit, c.item) = (p.run_id, p.visit, p.item) AND c.kind = 'part'
    JOIN run_visits v ON v.run_id = c.child_run_id)`;
}

function hasUndo(row: string, condition: string): string {
  return `EXISTS (
    SELECT FROM run_undos u JOIN run_visits undo ON (undo.run_id, undo.number, undo.item) = (u.cleanup_id, u.visit, ${WHOLE_STEP})
    WHERE (u.of_run_id, u.of_visit, u.of_item) = (${row}.run_id, ${row}.visit, ${row}.item)
      AND u.step_id LIKE '%.undo' AND (${condition}))`;
}

/** Whether the visit that `row` names by `run_id`, `visit` and `item` has been undone. */
export function isUndone(row: string): string {
  return hasUndo(row, `undo.status = 'succeeded'`);
}

/** Or may have been, wholly or in part, so that its output can no longer be relied on. */
export function mayBeUndone(row: string): string {
  return hasUndo(
    row,
    `undo.status = 'succeeded' OR EXISTS (
      SELECT FROM run_calls sent WHERE (sent.run_id, sent.visit) = (undo.run_id, undo.number) AND sent.kind <> 'model'
        AND (sent.in_doubt OR (sent.sends > 0 AND (sent.status <> 'failed' OR sent.kind = 'run'))))`,
  );
}
