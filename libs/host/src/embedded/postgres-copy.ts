import { execFile } from 'node:child_process';
import { lchownSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { readValue } from '../home/files';
import { HostError } from '../host-error';
import { postgresAccount } from './postgres-account';

/** Copies the running server at `url` into a new folder, laid out like the home's own. The copy is of one moment. */
export async function copyPostgres(home: string, url: string, folder: string): Promise<void> {
  const program = join(readValue(join(home, 'run', 'postgres.program')) ?? '', 'pg_basebackup');
  const { hostname, port, username, password } = new URL(url);
  mkdirSync(folder, { mode: 0o700 });
  const args = [
    `--pgdata=${join(folder, 'data')}`,
    `--host=${hostname}`,
    `--port=${port}`,
    `--username=${username}`,
    '--no-password',
    '--checkpoint=fast',
    // Only the archive that is made from it has to last.
    '--no-sync',
    '--no-manifest',
  ];
  // Not among the arguments, which any user of the machine can read.
  const env = { PGPASSWORD: decodeURIComponent(password), PGSSLMODE: 'disable', LC_ALL: 'C' };
  await promisify(execFile)(program, args, { env }).catch((error: unknown) => {
    const { stderr, message } = error as Error & { stderr?: string };
    throw new HostError(`Cannot copy the database: ${stderr?.trim() || message}`);
  });

  const account = postgresAccount(join(home, 'postgres'));
  if (!account) return;
  for (const path of ['', ...readdirSync(folder, { recursive: true, encoding: 'utf8' })])
    lchownSync(join(folder, path), account.uid, account.gid);
}
