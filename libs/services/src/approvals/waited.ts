import type { EntityManager } from 'typeorm';
import { oneRow } from '../platform/sql';

export interface TimeWithPeople {
  waitedMs: number;
  /** A question is open now. */
  waiting: boolean;
}

/** How long a run and those under it have had any question open. */
export async function timeWithPeople(manager: EntityManager, runId: string): Promise<TimeWithPeople> {
  const time = await oneRow<TimeWithPeople>(
    manager,
    `WITH asked AS (
       SELECT a.created_at AS since, coalesce(a.decided_at, now()) AS until, a.status,
         max(coalesce(a.decided_at, now())) OVER (
           ORDER BY a.created_at ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS counted_until
       FROM runs top JOIN runs below ON below.root_id = top.root_id AND (below.id = top.id OR below.parent_id IS NOT NULL)
       JOIN approvals a ON a.run_id = below.id WHERE top.id = $1 AND top.id = ANY(below.lineage))
     SELECT coalesce(bool_or(status = 'pending'), false) AS waiting,
       coalesce(sum(greatest(0, extract(epoch FROM until - greatest(since, counted_until)))), 0)::float8 * 1000 AS "waitedMs"
     FROM asked`,
    [runId],
  );
  return time;
}
