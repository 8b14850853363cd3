import { randomBytes } from 'node:crypto';
import { Client, type ClientBase, type ClientConfig, type QueryConfig } from 'pg';

const CONNECT_TIMEOUT_MS = 15_000;

/** What follows the # tells this process's connections from those of Forge's others. */
const APPLICATION_NAME = `forge#${randomBytes(4).toString('hex')}`;

export function clientConfigOf(url: string): ClientConfig {
  // libpq's word for the system's authorities, which pg would take for a file's name.
  const connectionString = url.replace(/(?<=[?&])sslrootcert=system(?=&|$)/, 'ssl=true');
  return { connectionString, application_name: APPLICATION_NAME };
}

export class DatabaseClient extends Client {
  constructor(config: ClientConfig) {
    // A pool would pass on the longer time for which a caller waits for a free connection.
    super({ ...config, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
    // An error that nobody listens for would end the process. The next query reports it.
    this.on('error', () => undefined);
  }
}

/** A pooler greets a client with a process id of its own making. */
export async function isPooled(client: ClientBase): Promise<boolean> {
  const { rows } = await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
  return rows[0]?.pid !== (client as ClientBase & { processID: number }).processID;
}

/** Behind a pooler, the next transaction may reach a server connection that never saw the name. */
export function dropStatementNames(client: ClientBase): void {
  const query = client.query.bind(client) as (...args: unknown[]) => unknown;
  Object.assign(client, {
    query: (config: string | QueryConfig, ...rest: unknown[]) =>
      query(typeof config === 'string' ? config : { ...config, name: undefined }, ...rest),
  });
}

const ADVICE: [RegExp, string][] = [
  [
    /certificate/i,
    "Unlike psql, Forge checks the server's certificate whatever the sslmode. Add sslrootcert=FILE to the address, " +
      "with your provider's authority in that file, or use sslmode=no-verify to encrypt without the check.",
  ],
  [/does not support SSL/, 'Set sslmode=disable in the address, or turn TLS on in Postgres.'],
  [/no encryption|SSL off|(SSL|TLS).* required|is insecure/, 'Add sslmode=verify-full to the address.'],
];

export function adviceOn(reason: string): string {
  return ADVICE.find(([cause]) => cause.test(reason))?.[1] ?? 'Check that it is running, and DATABASE_URL.';
}
