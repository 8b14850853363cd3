import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@forge/domain';
import { embeddedDatabaseUrl } from '../embedded/endpoints';
import { copyPostgres } from '../embedded/postgres-copy';
import { HostError } from '../host-error';
import { withLock } from '../processes/lock';
import { Supervisor } from '../processes/supervisor';
import type { Config } from '../settings/config';
import { readValue, writeValue } from './files';

type Report = (message: string) => void;

const DATABASE = 'postgres';
/** A backup of release 1 has both. */
const STORES = [DATABASE, 'temporal'];
const STAGING = 'run/backup';
const KEYS = ['postgres.password', 'secret.key', 'secret.key.previous', 'operator.key', 'setup-link'];
/** In an archive it says when that was made. In a home it says that the next start follows a restore. */
const MARK = 'restored-from';

export function wasRestored(home: string): boolean {
  return existsSync(join(home, MARK));
}

export function forgetRestore(home: string): void {
  rmSync(join(home, MARK), { force: true });
}

function requireEmbedded({ databaseUrl }: Config): void {
  if (databaseUrl)
    throw new HostError(
      'This is for the embedded Postgres. With a server of your own, use its tools: see docs/operating/backups.md.',
    );
}

/** Holds the home, so that nothing starts in it, having ended whatever a killed launcher left running. */
async function whileStopped<T>(home: string, report: Report, work: () => Promise<T>): Promise<T> {
  const supervisor = await Supervisor.open(home, report);
  return work().finally(() => supervisor.stop());
}

/** Backups take turns, with each other and with a change of the key, which would leave one with the wrong key. */
export function withoutBackups<T>(home: string, work: () => Promise<T>): Promise<T> {
  return withLock(join(home, `${STAGING}-lock`), work);
}

/** The database as it was at one moment, with the keys that open it. Temporal's data is made again from that. */
export async function backUp(config: Config, file: string, report: Report): Promise<{ bytes: number }> {
  const { home } = config;
  requireEmbedded(config);
  if (!existsSync(join(home, DATABASE))) throw new HostError(`${home} holds no installation.`);
  const staging = join(home, STAGING);
  const clear = (): void => rmSync(staging, { recursive: true, force: true });

  return withoutBackups(home, async () => {
    if (existsSync(file)) throw new HostError(`${file} exists already. Choose another name.`);
    clear();
    try {
      // Apart from the home's own, which a crash here must not leave behind.
      writeValue(join(staging, MARK), new Date().toISOString());
      const url = embeddedDatabaseUrl(home);
      if (url) await copyPostgres(home, url, join(staging, DATABASE));
      await (url
        ? writeArchive(home, `${STAGING}/${DATABASE}`, file)
        : whileStopped(home, report, () => writeArchive(home, DATABASE, file)));
    } finally {
      clear();
    }
    return { bytes: statSync(file).size };
  });
}

async function writeArchive(home: string, database: string, file: string): Promise<void> {
  const { create } = await import('tar');
  const draft = `${file}.partial`;
  try {
    rmSync(draft, { force: true });
    await create(
      {
        file: draft,
        cwd: home,
        gzip: true,
        mode: 0o600,
        strict: true,
        filter: (path) => !path.endsWith('postmaster.pid'),
        onWriteEntry: (entry) => void (entry.path = entry.path.replace(`${STAGING}/`, '')),
      },
      [`${STAGING}/${MARK}`, database, ...KEYS.filter((key) => existsSync(join(home, key)))],
    );
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new HostError(`Cannot write ${file}: ${messageOf(error)}`);
  }
}

/** Only into a home that has no data, so that it can destroy nothing. */
export async function restore(config: Config, file: string, report: Report): Promise<{ madeAt: string }> {
  const { home } = config;
  requireEmbedded(config);
  return whileStopped(home, report, async () => {
    if ([...STORES, ...KEYS].some((entry) => existsSync(join(home, entry))))
      throw new HostError(`${home} holds an installation. Move it aside, or set FORGE_HOME to a new folder.`);
    const { extract } = await import('tar');
    const draft = join(home, 'run', 'restore');
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(draft, { mode: 0o700 });
    try {
      await extract({ file, cwd: draft, strict: true, chmod: true, processUmask: 0 }).catch(
        (error: unknown) => {
          throw new HostError(`Cannot read ${file}: ${messageOf(error)}`);
        },
      );
      const found = readdirSync(draft);
      const madeAt = readValue(join(draft, MARK));
      if (!madeAt || !found.includes(DATABASE)) throw new HostError(`${file} is not a backup of Forge.`);
      // The mark first, so that no data is ever there without it.
      for (const entry of [MARK, ...KEYS, ...STORES].filter((each) => found.includes(each)))
        renameSync(join(draft, entry), join(home, entry));
      return { madeAt };
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  });
}
