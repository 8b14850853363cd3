import type { Json, WorkRef } from '@forge/domain';
import type { RunTransaction } from '../journal/transaction';

export function wakeKeyOf(event: string): string {
  return `event:${event}`;
}

/** The event that this visit took before, else the oldest that none has. One that came after the deadline is left. */
export async function takeSignal(
  tx: RunTransaction,
  { runId, visit }: WorkRef,
  name: string,
  deadline: Date | null,
): Promise<{ body: Json } | undefined> {
  const [taken] = await tx.query<{ body: Json }>(
    `UPDATE run_signals SET taken_by = $3 WHERE (run_id, name) = ($1, $2) AND key = (
       SELECT key FROM run_signals WHERE (run_id, name) = ($1, $2) AND coalesce(taken_by, $3) = $3
         AND received_at <= coalesce($4::timestamptz, 'infinity')
       ORDER BY taken_by NULLS LAST, received_at LIMIT 1)
     RETURNING body`,
    [runId, name, visit, deadline],
  );
  return taken;
}
