import type { EntityManager } from 'typeorm';
import { oneRow, runSql } from './sql';
import { UP_SINCE } from './uptime';

export const WORKER_BEAT_MS = 3000;
const SILENT_AFTER = `interval '${(3 * WORKER_BEAT_MS) / 1000} seconds'`;

export async function markWorkerAlive(manager: EntityManager, id: string): Promise<void> {
  await runSql(
    manager,
    `WITH gone AS (DELETE FROM workers WHERE seen_at < now() - interval '1 hour' AND id <> $1)
     INSERT INTO workers (id, seen_at) VALUES ($1, now()) ON CONFLICT (id) DO UPDATE SET seen_at = now(),
       alive_since = CASE WHEN workers.seen_at > now() - ${SILENT_AFTER} THEN workers.alive_since ELSE now() END`,
    [id],
  );
}

export async function markWorkerGone(manager: EntityManager, id: string): Promise<void> {
  await runSql(manager, 'DELETE FROM workers WHERE id = $1', [id]);
}

export async function countWorkers(manager: EntityManager): Promise<number> {
  const { alive } = await oneRow<{ alive: number }>(
    manager,
    `SELECT count(*)::int AS alive FROM workers WHERE seen_at > now() - ${SILENT_AFTER}`,
  );
  return alive;
}

/** Since when some worker has been up, and has reached Temporal, without a break. Null if none is and does. */
export async function readAliveSince(manager: EntityManager): Promise<Date | null> {
  const { since } = await oneRow<{ since: Date | null }>(
    manager,
    `SELECT min(greatest(alive_since, up.since)) AS since FROM workers, ${UP_SINCE} up(since)
     WHERE seen_at > now() - ${SILENT_AFTER} AND up.since IS NOT NULL`,
  );
  return since;
}
