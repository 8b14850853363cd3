import { hash } from 'node:crypto';
import type { Pool, PoolClient, QueryConfig } from 'pg';
import { type EntityManager, QueryRunnerAlreadyReleasedError } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';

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

/** On the manager's own connection, if it is in a transaction. */
export function preparedOn({ dataSource, queryRunner }: EntityManager): Prepared {
  return {
    async query<T>(text: string, values: unknown[]) {
      if (queryRunner?.isReleased) throw new QueryRunnerAlreadyReleasedError();
      const client = (
        queryRunner ? await queryRunner.connect() : (dataSource.driver as PostgresDriver).master
      ) as Pool | PoolClient;
      return (await client.query(prepared(text, values))).rows as T[];
    },
  };
}
