import { hash } from 'node:crypto';
import type { Pool, QueryConfig } from 'pg';
import type { EntityManager } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';

const names = new Map<string, string>();

/** Postgres plans it once for each connection, which keeps it. So the text must be fixed. */
export function prepared(text: string, values: unknown[]): QueryConfig {
  const name = names.get(text) ?? hash('sha1', text);
  names.set(text, name);
  return { name, text, values };
}

/** A read by key that every request or step makes, for which planning would be most of the cost. */
export async function lookUp<T>(manager: EntityManager, text: string, values: unknown[]): Promise<T[]> {
  if (manager.queryRunner) return manager.query<T[]>(text, values);
  const pool = (manager.dataSource.driver as PostgresDriver).master as Pool;
  return (await pool.query(prepared(text, values))).rows as T[];
}
