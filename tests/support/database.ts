import { randomBytes } from 'node:crypto';
import { Client } from 'pg';
import { serviceAddresses } from './services';

export interface TestDatabase {
  url: string;
  /** The rows. Each call has a connection of its own, so it survives a test that cuts the others. */
  sql<Row = any>(text: string, params?: unknown[]): Promise<Row[]>;
  drop(): Promise<void>;
}

/** An empty database on the test run's Postgres. */
export async function createDatabase(): Promise<TestDatabase> {
  const server = serviceAddresses().databaseUrl;
  const name = `forge_test_${randomBytes(6).toString('hex')}`;
  await query(server, `CREATE DATABASE ${name}`);
  const url = Object.assign(new URL(server), { pathname: name }).href;
  return {
    url,
    sql: (text, params) => query(url, text, params),
    drop: async () => void (await query(server, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`)),
  };
}

export async function query<Row = any>(url: string, text: string, params?: unknown[]): Promise<Row[]> {
  const client = new Client({ connectionString: url });
  await client.connect();
  try {
    return (await client.query(text, params)).rows;
  } finally {
    await client.end();
  }
}
