import { hash } from 'node:crypto';
import type { Pool, QueryConfig } from 'pg';
import type { EntityManager } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import { runSql } from './sql';

const names = new Map<string, string>();

/** Postgres plans it once for each connection, which keeps it. So the text must be fixed. */
export function prepared(text: string, values: unknown[]): QueryConfig {
  const name = names.get(text) ?? hash('sha1', text);
  names.set(text, name);
  return { name, text, values };
}

/** The way to send what every request or step does, for which planning would be most of the cost. */
export interface Prepared {
  query<T>(text: string, values: unknown[]): Promise<T[]>;
}

/** Outside a run's transaction, which is one itself. */
export function preparedOn(manager: EntityManager): Prepared {
  const pool = (manager.dataSource.driver as PostgresDriver).master as Pool;
  return {
    query: async <T>(text: string, values: unknown[]) =>
      manager.queryRunner
        ? runSql<T>(manager, text, values)
        : ((await pool.query(prepared(text, values))).rows as T[]),
  };
}
