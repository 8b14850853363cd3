import { createRequire } from 'node:module';
import { assetPath, type Command } from '@forge/host';

type Bundle = 'api.js' | 'worker.js' | 'migrate.js';

/** A child reads the same environment and `.env` as this process, and so arrives at the same settings. */
export function bundleCommand(bundle: Bundle): Command {
  return { file: process.execPath, args: ['--enable-source-maps', assetPath(bundle)] };
}

/** Runs a bundle in this very process, so that a signal sent to the command, even SIGKILL, is the bundle's. */
export function become(bundle: Bundle): void {
  process.setSourceMapsEnabled(true);
  createRequire(__filename)(assetPath(bundle));
}
