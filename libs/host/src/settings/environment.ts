import { join } from 'node:path';
import { readDotEnv } from './dot-env';

export type Environment = Record<string, string | undefined>;

/** The process's environment, over the `.env` file of a folder. */
export function readEnvironment(folder = process.cwd(), env: Environment = process.env): Environment {
  return { ...withoutEmpty(readDotEnv(join(folder, '.env'))), ...withoutEmpty(env) };
}

/** An empty value counts as unset, because that is what Compose and CI systems pass for one. */
export function withoutEmpty(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([, value]) => value?.trim()));
}
