import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HostError } from '../host-error';
import { cachedFromConda, type CondaPackage, installFromConda } from './conda';
import { postgresInstallCommand, runInstallCommand } from './package-manager';
import { isExecutable, pathFolders, type Search } from './search';

const PREFERRED_MAJOR = 18;
const OLDEST_MAJOR = 14;

/** Where systems keep each major off the PATH: a parent folder, and how the names in it begin. */
const VERSIONED_FOLDERS = [
  ['/usr/lib/postgresql', ''],
  ['/usr/lib', 'postgresql'],
  ['/usr', 'pgsql-'],
  ['/opt/homebrew/opt', 'postgresql'],
  ['/usr/local/opt', 'postgresql'],
  ['/home/linuxbrew/.linuxbrew/opt', 'postgresql'],
  ['/Applications/Postgres.app/Contents/Versions', ''],
] as const;

interface PostgresNeeds {
  /** That of an existing data folder. */
  major?: number;
  /** The folder used last time, which saves asking a conda that failed then. */
  lastUsed?: string;
  /** Who will run it, if not this user. */
  account?: { uid: number; gid: number };
}

/** The folder that holds `postgres` and `initdb`. */
export async function findPostgres(needs: PostgresNeeds, search: Search): Promise<string> {
  const fromConda = condaPackage(needs.major ?? PREFERRED_MAJOR);
  const found =
    best([needs.lastUsed], needs) ??
    best([cachedFromConda(fromConda, search.env)], needs) ??
    best([await installFromConda(fromConda, search)], needs) ??
    best(installedFolders(search), needs);
  if (found) return found;

  const command = postgresInstallCommand(search.env, needs.major);
  if (command && (await search.confirm?.(`Postgres is not installed. Run \`${command}\` now?`))) {
    runInstallCommand(command, search.env);
    const installed = best(installedFolders(search), needs);
    if (installed) return installed;
  }
  const wanted = needs.major
    ? `This home's data needs Postgres ${needs.major}, which was not found.`
    : `Postgres ${OLDEST_MAJOR} or later was not found.`;
  throw new HostError(
    `${wanted} Install it${command ? ` (\`${command}\`)` : ''}, or install micromamba so that Forge can fetch it, ` +
      'or set DATABASE_URL.',
  );
}

function condaPackage(major: number): CondaPackage {
  return {
    title: `Postgres ${major}`,
    name: `postgres-${major}`,
    specs: [`postgresql=${major}`, 'pgvector'],
  };
}

/** The newest that fits. */
function best(folders: (string | undefined)[], { major, account }: PostgresNeeds): string | undefined {
  return folders
    .flatMap((folder) => (folder ? [{ folder, major: majorOf(folder, account) }] : []))
    .filter((copy) => (major ? copy.major === major : copy.major >= OLDEST_MAJOR))
    .sort((a, b) => b.major - a.major)[0]?.folder;
}

/** NaN unless the folder has a whole server that this account can run. */
function majorOf(folder: string, account: PostgresNeeds['account']): number {
  if (!isExecutable(join(folder, 'initdb'))) return NaN;
  const { stdout } = spawnSync(join(folder, 'postgres'), ['--version'], {
    ...account,
    cwd: '/',
    encoding: 'utf8',
  });
  return Number(/\(PostgreSQL\) (\d+)/.exec(stdout)?.[1]);
}

function installedFolders({ env }: Search): string[] {
  const versioned = VERSIONED_FOLDERS.filter(([parent]) => existsSync(parent)).flatMap(([parent, start]) =>
    readdirSync(parent)
      .filter((name) => name.startsWith(start))
      .map((name) => join(parent, name, 'bin')),
  );
  const programs = [...pathFolders(env), ...versioned].map((folder) => join(folder, 'postgres'));
  return [...new Set(programs.filter(isExecutable).map((program) => dirname(realpathSync(program))))];
}
