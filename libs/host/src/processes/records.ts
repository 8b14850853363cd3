import { join } from 'node:path';
import { readValue, writeValue } from '../home/files';
import { identify, isAlive, type ProcessIdentity } from './identity';

export type ProcessName = 'postgres' | 'temporal' | 'migrate' | 'api' | 'worker';

/** The process that the launcher started under this name, if it is still running. */
export function findProcess(home: string, name: ProcessName): ProcessIdentity | undefined {
  const record = readValue(recordPath(home, name));
  const identity = record === undefined ? undefined : (JSON.parse(record) as ProcessIdentity);
  return identity && isAlive(identity) ? identity : undefined;
}

export function recordProcess(home: string, name: ProcessName, pid: number | null): void {
  const identity = pid === null ? undefined : identify(pid);
  writeValue(recordPath(home, name), identity ? JSON.stringify(identity) : null);
}

function recordPath(home: string, name: ProcessName): string {
  return join(home, 'run', `${name}.json`);
}
