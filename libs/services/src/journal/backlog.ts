import { LRUCache } from 'lru-cache';
import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';

type Backlog = ReadonlyMap<string, number>;

/** It only steers the order of work, so each process may go by a count that is a second old. */
const counted = new LRUCache<string, Backlog, EntityManager>({
  max: 1000,
  ttl: 1000,
  ignoreFetchAbort: true,
  async fetchMethod(workspaceId, _stale, { context: manager }) {
    const rows = await runSql<{ id: string; count: number }>(
      manager,
      `SELECT definition_id AS id, count(*)::int FROM runs WHERE workspace_id = $1 AND status = 'queued' GROUP BY 1`,
      [workspaceId],
    );
    return new Map(rows.map(({ id, count }) => [id, count]));
  },
});

/** How many runs each of the workspace's definitions has queued. */
export function readBacklog(manager: EntityManager, workspaceId: string): Promise<Backlog> {
  return counted.forceFetch(workspaceId, { context: manager });
}
