import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readApiUrl } from '../home/home';
import { HostError } from '../host-error';
import { tryLock } from './lock';

/** Makes the home if need be and takes it for this process. Returns the way to let it go. */
export async function homeLock(home: string): Promise<() => void> {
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
  const lock = await tryLock(folder);
  if ('release' in lock) return lock.release;
  const url = readApiUrl(home);
  throw new HostError(
    `Forge is already running in ${home} (process ${lock.heldBy}${url ? `, at ${url}` : ''}). ` +
      'Stop it first, or set FORGE_HOME and FORGE_PORT to start a second one.',
  );
}
