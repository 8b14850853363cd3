import { stopRun } from './endings';
import type { RunFacts } from './plan';
import type { RunTransaction } from './transaction';

// When one branch fails, the others send nothing more, but a call that has left is let finish, so that its step is
// recorded and can be undone. The list is on the root's row, which every transaction of the tree reads as it locks it.

const WOUND_DOWN = {
  status: 'cancelled',
  error: { code: 'branch_failed', message: 'Stopped, as another branch did not succeed.' },
} as const;

/** The call `c` is of a block, a branch or a called run that has succeeded, and its step waits for nothing else. */
const CHILD_IS_BACK = `
  (c.key = 'call' OR c.kind = 'part') AND v.wait_reason IS DISTINCT FROM 'retry'
  AND EXISTS (SELECT FROM runs child WHERE child.id = c.child_run_id AND child.status = 'succeeded')
  AND NOT EXISTS (
    SELECT FROM run_calls other JOIN runs busy ON other.child_run_id IN (busy.id, busy.parent_id)
    WHERE (other.run_id, other.visit, other.item) = (c.run_id, c.visit, c.item) AND busy.ended_at IS NULL)`;

/** A send is on its way, or a send or a run is back and its step has yet to be closed. */
const IN_FLIGHT = `
  SELECT FROM runs r JOIN run_visits v ON v.run_id = r.id AND v.status IN ('running', 'waiting')
  JOIN run_calls c ON (c.run_id, c.visit, c.item) = (v.run_id, v.number, v.item)
  WHERE r.root_id = $1 AND r.parent_id IS NOT NULL AND r.ended_at IS NULL AND $2 = ANY(r.lineage)
    AND CASE c.kind WHEN 'tool' THEN c.status = 'started' OR (c.key = 'call' AND c.status = 'succeeded')
      ELSE ${CHILD_IS_BACK} END
  LIMIT 1`;

function store(tx: RunTransaction, runIds: string[]): void {
  tx.windingDown = runIds;
  tx.send('UPDATE runs SET winding_down = $2 WHERE id = $1', [tx.tree.rootId, runIds]);
}

export function windDown(tx: RunTransaction, runIds: string[]): void {
  const added = runIds.filter((id) => !tx.windingDown.includes(id));
  if (added.length > 0) store(tx, [...tx.windingDown, ...added]);
}

/** A clean-up outlives the branch that it is under, so it goes on, with the runs under it. */
export async function isWindingDown(tx: RunTransaction, { lineage }: RunFacts): Promise<boolean> {
  const nearest = lineage.findLastIndex((id) => tx.windingDown.includes(id));
  if (nearest < 0) return false;
  const sql = `SELECT FROM runs WHERE id = ANY($1) AND trigger = 'cleanup'`;
  return (await tx.query(sql, [lineage.slice(nearest)])).length === 0;
}

/** Ends those that have nothing left in flight. Every transaction does this last. */
export async function endWoundDown(tx: RunTransaction): Promise<void> {
  const seen = new Set<string>();
  const next = (): string | undefined => tx.windingDown.find((id) => !seen.has(id));
  // Ending one can add those within it to the list.
  for (let id = next(); id !== undefined; id = next()) {
    const runId = id;
    seen.add(runId);
    if ((await tx.query(IN_FLIGHT, [tx.tree.rootId, runId])).length > 0) continue;
    await stopRun(tx, runId, WOUND_DOWN);
    store(
      tx,
      tx.windingDown.filter((each) => each !== runId),
    );
  }
}
