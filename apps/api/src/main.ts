import './production';
import 'reflect-metadata';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@forge/domain';
import { createLogger, HostError, loadSettings, localUrl, runProgram } from '@forge/host';
import { bootstrap, closePlatform, isMigrated, openPlatform, startTracing } from '@forge/services';
import type { ApiProcess } from './process';
import { listen } from './server';

const MIGRATION_POLL_MS = 500;
/** Less than `forge start` and Docker allow before they kill. */
const SHUTDOWN_MS = 9000;

async function main(): Promise<void> {
  const settings = loadSettings();
  const log = createLogger(settings, 'api');
  process.on('unhandledRejection', (error) => log.error({ err: error }, 'A background task failed'));
  const stopTracing = await startTracing(settings, 'forge-api');
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const api: ApiProcess = {
    platform: await openPlatform(settings, log),
    bootstrapped: false,
    stopping: stopping.signal,
  };
  await tryBootstrap(api);
  const stop = await listen(api).catch((error: unknown) => {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new HostError(`Cannot listen (${messageOf(error)}). Set FORGE_HOST or FORGE_PORT to another.`);
  });
  log.info(`Listening on ${localUrl(settings)}`);

  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stopping.abort());
  const stopped = new Promise((resolve) => stopping.signal.addEventListener('abort', resolve));
  if (!api.bootstrapped) log.warn('The database has migrations to apply. Waiting for `forge migrate`.');
  while (!api.bootstrapped && !stopping.signal.aborted) {
    await sleep(MIGRATION_POLL_MS);
    await tryBootstrap(api);
  }

  await stopped;
  log.info('Stopping');
  await Promise.race([
    stop().then(() => Promise.all([closePlatform(api.platform), stopTracing()])),
    sleep(SHUTDOWN_MS),
  ]);
  process.exit(0);
}

async function tryBootstrap(api: ApiProcess): Promise<void> {
  const { db, log } = api.platform;
  if (!(await isMigrated(db))) return;
  const link = await bootstrap(api.platform);
  if (link) log.warn(`Set up the first account at ${link}`);
  api.bootstrapped = true;
}

runProgram(main);
