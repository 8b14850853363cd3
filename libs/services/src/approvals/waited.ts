import { WHOLE_STEP } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { oneRow } from '../platform/sql';

export interface TimeStoodStill {
  waitedMs: number;
  /** A question is open now. */
  waiting: boolean;
}

/**
 * How long a run has not been at work: while it or one under it had a question open, or an answer that no worker had
 * taken up, or waited for a credential to be connected, and while it waited for a worker to begin it, to begin its next step, or to hear of its end. The
 * same goes for the runs under it and for the first item of an `each`, where the wait was longer than a usual handover.
 */
export function timeStoodStill(manager: EntityManager, runId: string): Promise<TimeStoodStill> {
  return oneRow<TimeStoodStill>(
    manager,
    `WITH tree AS (
       SELECT below.id, below.created_at, below.started_at, below.ended_at
       FROM runs top JOIN runs below ON below.root_id = top.root_id AND (below.id = top.id OR below.parent_id IS NOT NULL)
       WHERE top.id = $1 AND top.id = ANY(below.lineage)),
     handovers (since, until) AS (
       SELECT created_at, coalesce(started_at, ended_at) FROM tree
       UNION ALL
       SELECT v.ended_at, coalesce(lead(v.started_at) OVER (PARTITION BY v.run_id ORDER BY v.number), tree.ended_at)
       FROM tree JOIN run_visits v ON v.run_id = tree.id AND v.item = ${WHOLE_STEP} AND NOT v.reused
       UNION ALL
       SELECT v.started_at, coalesce(min(i.started_at), v.ended_at)
       FROM tree JOIN run_visits v ON v.run_id = tree.id AND v.item = ${WHOLE_STEP} AND NOT v.reused
       JOIN run_visits i ON (i.run_id, i.number) = (v.run_id, v.number) AND i.item <> ${WHOLE_STEP} AND NOT i.reused
       GROUP BY v.run_id, v.number, v.item),
     waits AS (
       SELECT a.created_at AS since, CASE WHEN a.kind = 'permission' OR a.status = 'withdrawn' THEN a.decided_at
         ELSE coalesce(a.taken_up_at, v.ended_at) END AS until
       FROM tree JOIN approvals a ON a.run_id = tree.id
       JOIN run_visits v ON (v.run_id, v.number, v.item) = (a.run_id, a.visit, a.item)
       UNION ALL
       SELECT w.began_at, least(w.ended_at, v.ended_at) FROM tree JOIN credential_waits w ON w.run_id = tree.id
       JOIN run_visits v ON (v.run_id, v.number, v.item) = (w.run_id, w.visit, w.item)
       UNION ALL
       SELECT since, until FROM handovers WHERE coalesce(until, now()) - since > interval '1 second'
       UNION ALL
       SELECT created_at, started_at FROM runs WHERE id = $1
       UNION ALL
       SELECT ended_at, lead(started_at) OVER (ORDER BY number)
       FROM run_visits WHERE run_id = $1 AND item = ${WHOLE_STEP} AND NOT reused),
     merged AS (
       SELECT since, until, max(coalesce(until, now())) OVER (
         ORDER BY since ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS counted_until
       FROM waits WHERE since IS NOT NULL)
     SELECT coalesce(bool_or(until IS NULL), false) AS waiting,
       coalesce(sum(greatest(0, extract(epoch FROM coalesce(until, now()) - greatest(since, counted_until)))), 0)::float8 * 1000
         AS "waitedMs"
     FROM merged`,
    [runId],
  );
}
