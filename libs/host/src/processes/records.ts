import { join } from 'node:path';
import { readValue, writeValue } from '../home/files';
import { identify, isAlive, type ProcessIdentity } from './identity';

export type ProcessName = 'postgres' | 'temporal' | 'migrate' | 'api' | 'worker';

/** The process last started under this name, whether or not it still runs. */
export function lastProcess(home: string, name: ProcessName): ProcessIdentity | undefined {
  const record = readValue(recordPath(home, name));
  return record === undefined ? undefined : (JSON.parse(record) as ProcessIdentity);
}

export function runningProcess(home: string, name: ProcessName): ProcessIdentity | undefined {
  const identity = lastProcess(home, name);
  return identity && isAlive(identity) ? identity : undefined;
}

export function recordProcess(home: string, name: ProcessName, pid: number): void {
  const identity = identify(pid);
  if (identity) writeValue(recordPath(home, name), JSON.stringify(identity));
}

function recordPath(home: string, name: ProcessName): string {
  return join(home, 'run', `${name}.json`);
}
