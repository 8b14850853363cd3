import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { withLock } from '../processes/lock';
import type { Environment } from '../settings/environment';
import { cacheFolder, withOpenUmask } from './cache';
import { findOnPath, isExecutable, type Search } from './search';

export interface CondaPackage {
  title: string;
  /** Its folder in the cache. */
  name: string;
  specs: string[];
}

/** The `bin` folder of a finished install. */
export function cachedFromConda({ name }: CondaPackage, env: Environment): string | undefined {
  const bin = join(cacheFolder(env), name, 'current', 'bin');
  return existsSync(bin) ? bin : undefined;
}

/** Its `bin` folder; undefined when there is no conda here or it fails, so that the search can go on. */
export async function installFromConda(wanted: CondaPackage, search: Search): Promise<string | undefined> {
  const { env, report, signal } = search;
  const conda = findConda(env);
  if (!conda) return undefined;
  const cache = cacheFolder(env);
  report(`Installing ${wanted.title} from conda-forge into ${cache} (only this once)`);
  try {
    withOpenUmask(() => mkdirSync(join(cache, wanted.name), { recursive: true }));
    // One lock for all packages, because they share conda's own download cache.
    await withLock(
      join(cache, 'lock'),
      async () => cachedFromConda(wanted, env) ?? install(conda, wanted, search),
      signal,
    );
  } catch (error) {
    signal.throwIfAborted();
    const reason = (error as Error).message.trim().split('\n').slice(-3).join('\n  ');
    report(`${basename(conda)} could not install ${wanted.title}:\n  ${reason}`);
  }
  return cachedFromConda(wanted, env);
}

/** A conda folder cannot be moved, so it is made under a fresh name, and a link to it marks it as finished. */
async function install(conda: string, { name, specs }: CondaPackage, { env, signal }: Search): Promise<void> {
  const folder = join(cacheFolder(env), name);
  for (const unfinished of readdirSync(folder)) {
    rmSync(join(folder, unfinished), { recursive: true, force: true, maxRetries: 3 });
  }
  const prefix = randomBytes(4).toString('hex');
  const args = ['create', '--yes', '--quiet', '--prefix', join(folder, prefix)];
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  await withOpenUmask(() => promisify(execFile)(conda, [...args, ...channel, ...specs], { env, signal }));
  symlinkSync(prefix, join(folder, 'current'));
}

/** Their shell set-up often defines a function, not a PATH entry, and names the program in a variable. */
function findConda(env: Environment): string | undefined {
  return [
    ...['micromamba', 'mamba', 'conda'].map((name) => findOnPath(name, env)),
    env.MAMBA_EXE,
    env.CONDA_EXE,
  ].find((path) => path && isExecutable(path));
}
