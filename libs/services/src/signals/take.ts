import type { Json } from '@forge/domain';
import type { RunPlan } from '../journal/plan';
import type { RunTransaction } from '../journal/transaction';

export function wakeKeyOf(event: string): string {
  return `event:${event}`;
}

/**
 * The event that this visit took before, else the oldest that none has. One that came after the deadline is left.
 * Events are the whole run's: a step in a block takes one in the name of the run's own visit, and says which step it is.
 */
export async function takeSignal(
  tx: RunTransaction,
  { run, enclosing, whole }: RunPlan,
  visit: number,
  name: string,
  deadline: Date | null,
): Promise<{ body: Json } | undefined> {
  const outermost = [run, ...enclosing].at(-2)?.part;
  const taker = outermost?.kind === 'inner' ? [outermost.visit, `${run.firstTryId}/${visit}`] : [visit, null];
  const [taken] = await tx.query<{ body: Json }>(
    `UPDATE run_signals SET taken_by = $4, taken_in = $5 WHERE (run_id, name) = ($1, $2) AND key = (
       SELECT key FROM run_signals WHERE (run_id, name) = ($1, $2)
         AND (taken_by IS NULL OR (taken_by = $4 AND taken_in IS NOT DISTINCT FROM $5))
         AND received_at <= coalesce($3::timestamptz, 'infinity')
       ORDER BY taken_by NULLS LAST, received_at LIMIT 1)
     RETURNING body`,
    [whole.id, name, deadline, ...taker],
  );
  return taken;
}
