import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { messageOf } from '@forge/domain';
import { assetPath, type Command, HostError } from '@forge/host';

type Bundle = 'api.js' | 'worker.js' | 'migrate.js' | 'upkeep.js';

/** A child reads the same environment and `.env` as this process, and so arrives at the same settings. */
export function bundleCommand(bundle: Bundle): Command {
  return { file: process.execPath, args: ['--enable-source-maps', assetPath(bundle)] };
}

/** Runs a bundle in this very process, so that a signal sent to the command, even SIGKILL, is the bundle's. */
export function become(bundle: Bundle): void {
  process.setSourceMapsEnabled(true);
  createRequire(__filename)(assetPath(bundle));
}

/** Has the server's own code do something to the database, and returns its answer. */
export async function runUpkeep<T>(...task: string[]): Promise<T> {
  const { file, args } = bundleCommand('upkeep.js');
  try {
    return JSON.parse((await promisify(execFile)(file, [...args, ...task])).stdout) as T;
  } catch (error) {
    throw new HostError((error as { stderr?: string }).stderr?.trim() || messageOf(error));
  }
}
