import { formatDuration } from '@forge/domain';
import {
  askOnTerminal,
  assertCanListen,
  type Config,
  hasApiStarted,
  loadConfig,
  localUrl,
  logFolder,
  readSetupLink,
  startServices,
  Supervisor,
  writeApiUrl,
} from '@forge/host';
import { note } from '../output';
import { bundleCommand } from './bundles';
import { watchStopRequests } from './stop-request';

export interface Installation {
  url: string;
  /** Null once the first account has been set up. */
  setupLink: string | null;
  home: string;
  logs: string;
  worker: boolean;
  pid: number;
}

interface LaunchOptions {
  worker: boolean;
  onReady: (installation: Installation) => void;
}

/** Runs the whole of Forge until it is told to stop. Whatever happens, nothing that it started is left running. */
export async function launch({ worker, onReady }: LaunchOptions): Promise<void> {
  // A closed terminal or pipe must not cut the shutdown short.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  const config = loadConfig();
  const { asked, insisted } = watchStopRequests();
  const supervisor = await Supervisor.open(config.home, note);
  void insisted.then(() => supervisor.killClients());
  try {
    const started = startAll(supervisor, config, worker).then(onReady);
    await Promise.race([asked, started.then(() => asked)]);
    note(
      `Stopping Forge. Calls under way get ${formatDuration(config.drainMs)} to finish; press Ctrl-C again to stop at once.`,
    );
  } finally {
    await supervisor.stop(config.drainMs);
  }
}

async function startAll(supervisor: Supervisor, config: Config, worker: boolean): Promise<Installation> {
  const { home } = config;
  await assertCanListen(config);
  writeApiUrl(home, localUrl(config));
  await startServices(supervisor, config, { env: process.env, confirm: askOnTerminal });

  note('Migrating the database');
  await supervisor.run('migrate', bundleCommand('migrate.js'));

  note(worker ? 'Starting the API and a worker' : 'Starting the API');
  await Promise.all([
    supervisor.keep({
      name: 'api',
      command: () => bundleCommand('api.js'),
      isReady: () => hasApiStarted(localUrl(config)),
    }),
    worker && supervisor.keep({ name: 'worker', command: () => bundleCommand('worker.js') }),
  ]);
  const setupLink = readSetupLink(home) ?? null;
  return { url: config.publicUrl, setupLink, home, logs: logFolder(home), worker, pid: process.pid };
}
