import type { EntityManager } from 'typeorm';
import { runSql } from './sql';

/** Waits for the named lock, which every process shares, and holds it until the transaction ends. */
export async function takeLock(manager: EntityManager, name: string): Promise<void> {
  await runSql(manager, 'SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [`forge:${name}`]);
}
