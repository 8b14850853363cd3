import { chownSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readValue, writeValue } from '../home/files';
import { HostError } from '../host-error';
import type { Command } from '../processes/child';
import { LOOPBACK } from '../processes/ports';
import { lastProcess } from '../processes/records';
import type { Supervisor } from '../processes/supervisor';
import { findPostgres } from '../programs/postgres-program';
import type { Search } from '../programs/search';
import { choosePort, DATABASE_USER, generateDatabasePassword, readDatabasePassword } from './endpoints';
import { type Account, postgresAccount } from './postgres-account';

const SERVER_SETTINGS = {
  listen_addresses: LOOPBACK,
  // A socket's path is limited to about 100 bytes, and nothing here needs one.
  unix_socket_directories: '',
  max_connections: 200,
  timezone: 'UTC',
  log_timezone: 'UTC',
  log_checkpoints: 'off',
};

const THROWAWAY_SETTINGS = {
  fsync: 'off',
  full_page_writes: 'off',
  wal_level: 'minimal',
  max_wal_senders: 0,
  max_connections: 400,
};

interface Cluster {
  home: string;
  bin: string;
  folder: string;
  /** The folder as Postgres names it. */
  seenAs: string;
  account: Account | undefined;
}

export async function startPostgres(
  supervisor: Supervisor,
  search: Search,
  throwaway: boolean,
): Promise<void> {
  const { home } = supervisor;
  const folder = join(home, 'postgres');
  const account = postgresAccount(folder);
  const major = Number(readValue(join(folder, 'data', 'PG_VERSION'))) || undefined;
  const programRecord = join(home, 'run', 'postgres.program');
  const bin = await findPostgres({ major, account, lastUsed: readValue(programRecord) }, search);
  writeValue(programRecord, bin);

  // Another account may not pass through the home or its parents (/root, say). It is handed the folder already
  // open, and reaches it through that descriptor, so no permission has to be loosened.
  const cluster = { home, bin, folder, account, seenAs: account ? '/proc/self/fd/3' : folder };
  if (!major) await initialise(cluster, supervisor);
  if (!readDatabasePassword(home)) {
    throw new HostError(
      `${join(home, 'postgres.password')} is missing. Restore it from a backup of this home.`,
    );
  }

  const port = await choosePort(home, 'postgres');
  const settings = Object.entries({ ...SERVER_SETTINGS, ...(throwaway && THROWAWAY_SETTINGS), port }).flatMap(
    ([name, value]) => ['-c', `${name}=${value}`],
  );
  await supervisor.keep({
    name: 'postgres',
    // After a crash, it refuses to start until the old server's connections have noticed and gone.
    attempts: 5,
    command: () => {
      clearStaleLock(cluster);
      return command(cluster, 'postgres', ['-D', join(cluster.seenAs, 'data'), ...settings]);
    },
    isReady: (pid) => {
      const lock = readLock(cluster);
      return lock.pid === pid && lock.status === 'ready';
    },
  });
}

/** Works in a draft folder, so that an interrupted first start leaves nothing that looks like a database. */
async function initialise(cluster: Cluster, supervisor: Supervisor): Promise<void> {
  const { home, folder, seenAs, account } = cluster;
  supervisor.report('Creating the database');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  rmSync(join(folder, 'draft'), { recursive: true, force: true });
  const passwordFile = join(folder, 'password');
  writeValue(passwordFile, generateDatabasePassword(home));
  if (account) for (const path of [folder, passwordFile]) chownSync(path, account.uid, account.gid);
  await supervisor.run(
    'postgres',
    command(cluster, 'initdb', [
      `--pgdata=${join(seenAs, 'draft')}`,
      `--pwfile=${join(seenAs, 'password')}`,
      `--username=${DATABASE_USER}`,
      '--auth=scram-sha-256',
      '--encoding=UTF8',
      `--locale=${process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8'}`,
    ]),
  );
  rmSync(passwordFile);
  renameSync(join(folder, 'draft'), join(folder, 'data'));
}

function command({ bin, folder, account }: Cluster, program: string, args: string[]): Command {
  return {
    file: join(bin, program),
    args,
    cwd: '/',
    env: { PATH: '/usr/bin:/bin', LC_ALL: 'C' },
    ...(account && { ...account, openFolder: folder }),
  };
}

/** Postgres takes any process with its old id for itself. We know that the one we started has ended. */
function clearStaleLock(cluster: Cluster): void {
  if (readLock(cluster).pid === lastProcess(cluster.home, 'postgres')?.pid) rmSync(lockPath(cluster));
}

function readLock(cluster: Cluster): { pid: number; status: string | undefined } {
  const lines = readValue(lockPath(cluster))?.split('\n') ?? [];
  return { pid: Number(lines[0]), status: lines.at(-1) };
}

function lockPath({ folder }: Cluster): string {
  return join(folder, 'data', 'postmaster.pid');
}
