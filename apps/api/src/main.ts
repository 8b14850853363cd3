import './production';
import 'reflect-metadata';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@forge/domain';
import { createLogger, HostError, loadSettings, localUrl, runProgram, watchStopSignals } from '@forge/host';
import { bootstrap, closePlatform, isMigrated, openPlatform, startTracing } from '@forge/services';
import { startChores } from './chores';
import type { ApiProcess } from './process';
import { listen } from './server';

const MIGRATION_POLL_MS = 500;
/** For replies that are cut off to say so, and again for closing connections, which may be silent. */
const LAST_WORDS_MS = 3000;

async function main(): Promise<void> {
  const settings = loadSettings();
  const log = createLogger(settings, 'api');
  process.on('unhandledRejection', (error) => log.error({ err: error }, 'A background task failed'));
  const stopTracing = await startTracing(settings, 'forge-api');
  const [draining, stopping] = [new AbortController(), new AbortController()];
  setMaxListeners(0, draining.signal, stopping.signal);
  const api: ApiProcess = {
    platform: await openPlatform(settings, log),
    bootstrapped: false,
    draining: draining.signal,
    stopping: stopping.signal,
  };
  await tryBootstrap(api);
  const stop = await listen(api).catch((error: unknown) => {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new HostError(`Cannot listen (${messageOf(error)}). Set FORGE_HOST or FORGE_PORT to another.`);
  });
  log.info(`Listening on ${localUrl(settings)}`);

  const { asked, insisted } = watchStopSignals();
  void insisted.then(() => process.exit(0));
  if (!api.bootstrapped) log.warn('The database has migrations to apply. Waiting for `forge migrate`.');
  await Promise.race([asked, bootstrapWhenMigrated(api).then(() => asked)]);

  log.info('Stopping');
  draining.abort();
  const cutOff = sleep(settings.drainMs).then(() => stopping.abort());
  await Promise.race([stop(), cutOff.then(() => sleep(LAST_WORDS_MS))]);
  await Promise.race([Promise.all([closePlatform(api.platform), stopTracing()]), sleep(LAST_WORDS_MS)]);
  process.exit(0);
}

async function bootstrapWhenMigrated(api: ApiProcess): Promise<void> {
  while (!api.bootstrapped && !api.draining.aborted) {
    await sleep(MIGRATION_POLL_MS);
    await tryBootstrap(api);
  }
}

async function tryBootstrap(api: ApiProcess): Promise<void> {
  const { db, log } = api.platform;
  if (!(await isMigrated(db))) return;
  const link = await bootstrap(api.platform);
  if (link) log.warn(`Set up the first account at ${link}`);
  api.bootstrapped = true;
  startChores(api);
}

runProgram(main);
