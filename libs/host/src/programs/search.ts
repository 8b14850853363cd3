import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import type { Progress } from '../processes/supervisor';
import type { Environment } from '../settings/environment';

/** What looking for a program needs. */
export interface Search extends Progress {
  env: Environment;
  /** Asks a person a yes-or-no question. Absent when nobody is there. */
  confirm?: (question: string) => Promise<boolean>;
}

export function pathFolders(env: Environment): string[] {
  return (env.PATH ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => resolve(folder));
}

export function findOnPath(name: string, env: Environment): string | undefined {
  return pathFolders(env)
    .map((folder) => join(folder, name))
    .find(isExecutable);
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
