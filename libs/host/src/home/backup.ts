import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@forge/domain';
import { HostError } from '../host-error';
import { Supervisor } from '../processes/supervisor';
import type { Config } from '../settings/config';
import { readValue, writeValue } from './files';

const STORES = ['postgres', 'temporal'];
const KEYS = ['postgres.password', 'secret.key', 'operator.key', 'setup-link'];
/** In an archive it says when that was made. In a home it says that the next start follows a restore. */
const MARK = 'restored-from';

export function wasRestored(home: string): boolean {
  return existsSync(join(home, MARK));
}

export function forgetRestore(home: string): void {
  rmSync(join(home, MARK), { force: true });
}

/** Holds the home, so that nothing starts in it, having ended whatever a killed launcher left running. */
async function whileStopped<T>(
  config: Config,
  report: (message: string) => void,
  work: () => Promise<T>,
): Promise<T> {
  if (config.databaseUrl ?? config.temporal.address)
    throw new HostError(
      'This is for the embedded Postgres and Temporal. With servers of your own, use their tools: see docs/operating.md.',
    );
  const supervisor = await Supervisor.open(config.home, report);
  return work().finally(() => supervisor.stop());
}

/** Both stores as they were at one moment, with the keys that open them. */
export function backUp(
  config: Config,
  file: string,
  report: (message: string) => void,
): Promise<{ bytes: number }> {
  const { home } = config;
  return whileStopped(config, report, async () => {
    if (!STORES.every((store) => existsSync(join(home, store))))
      throw new HostError(`${home} holds no installation.`);
    if (existsSync(file)) throw new HostError(`${file} exists already. Choose another name.`);
    const { create } = await import('tar');
    const draft = `${file}.partial`;
    const entries = [MARK, ...STORES, ...KEYS.filter((key) => existsSync(join(home, key)))];
    // Apart from the home's own, which a crash here must not leave behind.
    const staging = join(home, 'run', 'backup');
    writeValue(join(staging, MARK), new Date().toISOString());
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
          onWriteEntry: (entry) => void (entry.path = entry.path.replace('run/backup/', '')),
        },
        entries.map((entry) => (entry === MARK ? `run/backup/${MARK}` : entry)),
      );
      renameSync(draft, file);
    } catch (error) {
      rmSync(draft, { force: true });
      throw new HostError(`Cannot write ${file}: ${messageOf(error)}`);
    }
    return { bytes: statSync(file).size };
  });
}

/** Only into a home that has no data, so that it can destroy nothing. */
export function restore(
  config: Config,
  file: string,
  report: (message: string) => void,
): Promise<{ madeAt: string }> {
  const { home } = config;
  return whileStopped(config, report, async () => {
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
      if (!madeAt || !STORES.every((store) => found.includes(store)))
        throw new HostError(`${file} is not a backup of Forge.`);
      // The mark first, so that no data is ever there without it.
      for (const entry of [MARK, ...KEYS, ...STORES].filter((each) => found.includes(each)))
        renameSync(join(draft, entry), join(home, entry));
      return { madeAt };
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  });
}
