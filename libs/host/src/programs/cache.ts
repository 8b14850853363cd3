import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Environment } from '../settings/environment';

const SYSTEM_CACHE = '/var/cache/forge';

/** Where downloaded programs are kept, once for each user. */
export function cacheFolder(env: Environment): string {
  const own = resolve(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'forge');
  // Root runs Postgres as another user, who cannot load a program from under /root.
  return process.getuid?.() === 0 && !isOpenToOthers(own) ? SYSTEM_CACHE : own;
}

function isOpenToOthers(folder: string): boolean {
  const mode = statSync(folder, { throwIfNoEntry: false })?.mode;
  if (mode !== undefined && !(mode & 0o001)) return false;
  return folder === dirname(folder) || isOpenToOthers(dirname(folder));
}

/** Lets other users read what `work` creates, or what the processes that it starts create, whatever the umask. */
export function withOpenUmask<T>(work: () => T): T {
  const umask = process.umask(0o022);
  try {
    return work();
  } finally {
    process.umask(umask);
  }
}
