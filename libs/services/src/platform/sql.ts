import type { EntityManager } from 'typeorm';

/** SQL that TypeORM's entities cannot express. It returns the statement's rows, which TypeORM wraps for UPDATE and DELETE. */
export async function runSql<T>(
  manager: EntityManager,
  sql: string,
  parameters: unknown[] = [],
): Promise<T[]> {
  // Several statements in one text give nothing.
  const result = (await manager.query<T[] | [T[], number] | undefined>(sql, parameters)) ?? [];
  return (Array.isArray(result[0]) ? result[0] : result) as T[];
}

/** For a statement that always returns one. */
export async function oneRow<T>(manager: EntityManager, sql: string, parameters?: unknown[]): Promise<T> {
  const [row] = await runSql<T>(manager, sql, parameters);
  if (!row) throw new RangeError('The statement returned no row');
  return row;
}

/** A parameter for a `json` column. Undefined is SQL's null. */
export function asJson(value: unknown): string | null {
  return value === undefined ? null : JSON.stringify(value);
}
