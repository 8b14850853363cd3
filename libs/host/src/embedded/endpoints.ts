import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { readValue, writeValue } from '../home/files';
import { freePort, LOOPBACK } from '../processes/ports';
import { runningProcess } from '../processes/records';

type ServiceName = 'postgres' | 'temporal';

export const DATABASE_USER = 'forge';
/** The database that `initdb` makes. Using it leaves no second step for a crash to come between. */
const DATABASE_NAME = 'postgres';

/** Last time's port if it is still free, so that a separate `forge worker` reconnects by itself. */
export async function choosePort(home: string, service: ServiceName): Promise<number> {
  const port = await freePort(readPort(home, service));
  writeValue(join(home, 'run', `${service}.port`), String(port));
  return port;
}

function readPort(home: string, service: ServiceName): number | undefined {
  return Number(readValue(join(home, 'run', `${service}.port`))) || undefined;
}

export function readDatabasePassword(home: string): string | undefined {
  return readValue(join(home, 'postgres.password'));
}

export function generateDatabasePassword(home: string): string {
  const password = randomBytes(24).toString('hex');
  writeValue(join(home, 'postgres.password'), password);
  return password;
}

function databaseUrl(port: number, password: string): string {
  return `postgres://${DATABASE_USER}:${encodeURIComponent(password)}@${LOOPBACK}:${port}/${DATABASE_NAME}?sslmode=disable`;
}

export function embeddedDatabaseUrl(home: string): string | undefined {
  const port = runningPort(home, 'postgres');
  const password = readDatabasePassword(home);
  return port && password ? databaseUrl(port, password) : undefined;
}

export function embeddedTemporalAddress(home: string): string | undefined {
  const port = runningPort(home, 'temporal');
  return port ? `${LOOPBACK}:${port}` : undefined;
}

/** The port of a service that has stopped may belong to another home by now. */
function runningPort(home: string, service: ServiceName): number | undefined {
  return runningProcess(home, service) && readPort(home, service);
}
