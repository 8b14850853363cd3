import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readValue, writeValue } from '../home/files';
import { readApiUrl } from '../home/home';
import { HostError } from '../host-error';
import { type LockAttempt, tryLock } from './lock';

export interface HomeLock {
  /** From now on, whoever wants the home waits for it instead of being refused. */
  giveNotice(): void;
  release(): void;
}

/** Makes the home if need be and takes it for this process. */
export async function homeLock(home: string, report: (message: string) => void): Promise<HomeLock> {
  const folder = join(home, 'run');
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new HostError(`Cannot use ${home} as FORGE_HOME: ${(error as Error).message}`);
  }
  // Files written by one user would lock the other out.
  const { uid } = statSync(folder);
  if (uid !== process.getuid?.()) {
    throw new HostError(
      `${home} belongs to another user (id ${uid}). Run Forge as them, or set another FORGE_HOME.`,
    );
  }
  const notice = join(folder, 'stopping');
  const isLeaving = (attempt: LockAttempt): boolean =>
    'heldBy' in attempt && String(attempt.heldBy) === readValue(notice);
  let lock = await tryLock(folder);
  if (isLeaving(lock)) report('Waiting for an earlier start to finish its calls');
  while (isLeaving(lock)) lock = await tryLock(folder);
  if ('release' in lock) {
    writeValue(notice, null);
    return { giveNotice: () => writeValue(notice, String(process.pid)), release: lock.release };
  }
  const url = readApiUrl(home);
  throw new HostError(
    `Forge is already running in ${home} (process ${lock.heldBy}${url ? `, at ${url}` : ''}). ` +
      'Stop it first, or set FORGE_HOME and FORGE_PORT to start a second one.',
  );
}
