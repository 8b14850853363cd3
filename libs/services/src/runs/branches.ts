import { stopRun } from '../journal/endings';
import type { RunEndHandler } from '../journal/handlers';
import { windDown } from '../journal/winding-down';

/** What a branch's end means for the others. It is settled in that transaction, so that no two can win. */
export const settleBranches: RunEndHandler = async (tx, { parentId, part, status, error }) => {
  if (part?.kind !== 'inner' || part.branch === undefined) return;
  // In a race, one that fails only drops out.
  const isDecisive = part.races ? status === 'succeeded' || status === 'cancelled' : status !== 'succeeded';
  if (!isDecisive) return;
  const others = await tx.query<{ id: string }>(
    `SELECT r.id FROM run_calls c JOIN runs r ON r.id = c.child_run_id
     WHERE (c.run_id, c.visit, c.item) = ($1, $2, $3) AND c.kind = 'part' AND r.ended_at IS NULL`,
    [parentId, part.visit, part.item],
  );
  if (!part.races)
    return windDown(
      tx,
      others.map(({ id }) => id),
    );
  const why = error ?? ({ code: 'cancelled', message: `The branch ${part.branch} finished first.` } as const);
  for (const { id } of others) await stopRun(tx, id, { status: 'cancelled', error: why });
};
