import { randomBytes } from 'node:crypto';
import { Client } from 'pg';
import { serviceAddresses } from './services';

export interface TestDatabase {
  name: string;
  url: string;
  /** The rows. Each call has a connection of its own, so it survives a test that cuts the others. */
  sql<Row = any>(text: string, params?: unknown[]): Promise<Row[]>;
  drop(): Promise<void>;
}

/** A database on the test run's Postgres: empty, or a copy of another. */
export async function createDatabase(template?: string): Promise<TestDatabase> {
  const server = serviceAddresses().databaseUrl;
  const name = `forge_test_${randomBytes(6).toString('hex')}`;
  await query(server, `CREATE DATABASE ${name}${template ? ` TEMPLATE ${template}` : ''}`);
  const url = Object.assign(new URL(server), { pathname: name }).href;
  return {
    name,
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
