import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { HostError } from '../host-error';

export interface Account {
  uid: number;
  gid: number;
}

/** Postgres refuses to run as root, so root runs it as the folder's owner, or `postgres`, or `nobody`. */
export function postgresAccount(folder: string): Account | undefined {
  if (process.getuid?.() !== 0) return undefined;
  if (process.platform !== 'linux') {
    throw new HostError('Postgres does not run as root. Run Forge as an ordinary user, or set DATABASE_URL.');
  }
  const owner = statSync(folder, { throwIfNoEntry: false });
  if (owner && owner.uid !== 0) return { uid: owner.uid, gid: owner.gid };
  const account = lookUp('postgres') ?? lookUp('nobody');
  if (account) return account;
  throw new HostError(
    'Postgres does not run as root. Add a user named postgres, or run Forge as an ordinary user.',
  );
}

function lookUp(user: string): Account | undefined {
  const { stdout } = spawnSync('/usr/bin/id', [user], { encoding: 'utf8', env: { LC_ALL: 'C' } });
  const [, uid, gid] = /^uid=(\d+).* gid=(\d+)/.exec(stdout) ?? [];
  return uid ? { uid: Number(uid), gid: Number(gid) } : undefined;
}
