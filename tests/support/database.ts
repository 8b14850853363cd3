import { randomBytes } from 'node:crypto';
import { Client, Pool } from 'pg';
import { serviceAddresses } from './services';

/** Postgres's class of errors for bad syntax and unknown names. */
const MISTAKE_IN_QUERY = '42';

export interface TestDatabase {
  name: string;
  url: string;
  /** The rows. Each call has a connection of its own, so it survives a test that cuts the others. */
  sql<Row = any>(text: string, params?: unknown[]): Promise<Row[]>;
  /** Whether the query finds a row, on a connection that stays open, for polling. False while Postgres is away. */
  finds(text: string, params: unknown[]): Promise<boolean>;
  disconnect(): Promise<void>;
  drop(): Promise<void>;
}

/** A database on the test run's Postgres: empty, or a copy of another. */
export async function createDatabase(template?: string): Promise<TestDatabase> {
  const server = serviceAddresses().databaseUrl;
  const name = `forge_test_${randomBytes(6).toString('hex')}`;
  await query(server, `CREATE DATABASE ${name}${template ? ` TEMPLATE ${template}` : ''}`);
  return databaseAt(Object.assign(new URL(server), { pathname: name }).href);
}

export function databaseAt(url: string): TestDatabase {
  const name = new URL(url).pathname.slice(1);
  const pool = new Pool({ connectionString: url, max: 1, allowExitOnIdle: true }).on('error', () => {});
  const disconnect = async () => void (pool.ending || (await pool.end()));
  return {
    name,
    url,
    sql: (text, params) => query(url, text, params),
    finds: (text, params) =>
      pool.query(text, params).then(
        ({ rows }) => rows.length > 0,
        (error) => (error.code?.startsWith(MISTAKE_IN_QUERY) ? Promise.reject(error) : false),
      ),
    disconnect,
    async drop() {
      await disconnect();
      await query(serviceAddresses().databaseUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
    },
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
