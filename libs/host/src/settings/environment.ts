import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { hasCode, HostError } from '../host-error';

export type Environment = Record<string, string | undefined>;

/** The process's environment, over the `.env` file of a folder. */
export function readEnvironment(folder = process.cwd(), env: Environment = process.env): Environment {
  return { ...withoutEmpty(readDotEnv(join(folder, '.env'))), ...withoutEmpty(env) };
}

/** An empty value counts as unset, because that is what Compose and CI systems pass for one. */
export function withoutEmpty(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([, value]) => value?.trim()));
}

function readDotEnv(path: string): Environment {
  try {
    return parseEnv(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)));
  } catch (error) {
    // A folder of that name is somebody's Python environment.
    if (hasCode(error, 'ENOENT', 'EISDIR')) return {};
    if (hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA')) throw new HostError(`Save ${path} as UTF-8.`);
    throw new HostError(`Cannot read ${path}: ${(error as Error).message}`);
  }
}
