import { ForgeError } from '@forge/domain';
import pLimit, { type LimitFunction } from 'p-limit';
import type { DataSource, EntityManager } from 'typeorm';
import { inSavepoint } from '../platform/joined';
import { runSql } from '../platform/sql';

/** A tree's transactions take turns anyway, so more connections would only wait. */
const CONNECTIONS_A_TREE = 4;
const STUCK_MS = 2000;
const LOCK_NOT_AVAILABLE = '55P03';

interface Line {
  limit: LimitFunction;
  length: number;
  movedAt: number;
}

const lines = new Map<string, Line>();

/** Those who want one tree's lock wait in this process, so that a lock which is stuck cannot use up the pool. */
export async function inLockLine<T>(db: DataSource, rootId: string, transact: () => Promise<T>): Promise<T> {
  const line = lines.get(rootId) ?? {
    limit: pLimit(CONNECTIONS_A_TREE),
    length: 0,
    movedAt: performance.now(),
  };
  lines.set(rootId, line);
  line.length++;
  try {
    const isJoined = db.manager.queryRunner !== undefined;
    if (isJoined && line.length > CONNECTIONS_A_TREE) await lockUnlessStuck(db.manager, rootId, line);
    return await (isJoined ? transact() : line.limit(transact)).finally(
      () => (line.movedAt = performance.now()),
    );
  } finally {
    if (--line.length === 0) lines.delete(rootId);
  }
}

/** One that has joined a larger transaction holds its connection already, so it gives up where others would wait. */
async function lockUnlessStuck(manager: EntityManager, rootId: string, line: Line): Promise<void> {
  for (;;) {
    const leftMs = Math.ceil(line.movedAt + STUCK_MS - performance.now());
    try {
      return await inSavepoint(manager, async () => {
        await runSql(manager, `SELECT set_config('lock_timeout', $1, true)`, [String(Math.max(leftMs, 1))]);
        await runSql(manager, 'SELECT FROM runs WHERE id = $1 FOR NO KEY UPDATE', [rootId]);
        await runSql(manager, 'SET LOCAL lock_timeout TO DEFAULT');
      });
    } catch (error) {
      if ((error as { code?: string }).code !== LOCK_NOT_AVAILABLE) throw error;
      if (leftMs <= 0) throw new ForgeError('UNAVAILABLE', 'This run is busy. Try again in a few seconds.');
    }
  }
}
