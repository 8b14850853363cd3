import 'reflect-metadata';
import { createLogger, type Environment, loadSettings } from '@forge/host';
import { openPlatform } from '@forge/services';
import type { Stack } from '../support/stack';

/** The services over a stack's database, as a worker has them, for what the API never exposes. */
export function platformOf(stack: Stack, env: Environment = {}) {
  const settings = loadSettings({ ...stack.env, ...env });
  return openPlatform(settings, createLogger({ logLevel: 'silent' }, 'tests'));
}
