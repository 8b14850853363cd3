import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Environment,
  freePort,
  loadConfig,
  type ProcessName,
  readOperatorKey,
  resolveDatabaseUrl,
  runningProcess,
} from '@forge/host';
import { type Background, startBackground } from '../support/background';
import { distPath, runFolder } from '../support/build';
import { query } from '../support/database';
import { postGraphql } from '../support/graphql';
import { type CommandOptions, runCommand } from '../support/run-command';
import { until } from '../support/until';

export const SERVICES = ['postgres', 'temporal', 'api', 'worker'] as const;

interface Ready {
  url: string;
  setupLink: string | null;
  home: string;
  worker: boolean;
}

/** This machine's environment without any setting of Forge's, as a newcomer's would be. */
export function newcomerEnv(): Environment {
  const ours =
    /^(FORGE_|TEMPORAL_|OPENAI_|ANTHROPIC_|DATABASE_URL$|NODE_ENV$|npm_(?!config_(registry|cache)$))/;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !ours.test(name)));
}

/** A new folder that only its owner may enter, as /root is. */
export function privateFolder(): string {
  return mkdtempSync(join(runFolder(), 'launcher-'));
}

interface Options extends Omit<CommandOptions, 'stdin'> {
  home?: string;
  /** What a person types as `forge`. Default: this test run's build. */
  command?: [string, ...string[]];
}

const launched: Background[] = [];

export async function stopLaunched(): Promise<void> {
  await Promise.all(launched.splice(0).map((process) => process.kill()));
}

/** A home and a port, driven through the `forge` command as a person would. */
export async function newInstallation({ home: givenHome, command, ...options }: Options = {}) {
  const cwd = options.cwd ?? privateFolder();
  const home = givenHome ?? join(cwd, '.forge');
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = { ...newcomerEnv(), FORGE_HOME: givenHome, FORGE_PORT: String(port), ...options.env };
  const [file, ...prefix] = command ?? [process.execPath, distPath('forge.js')];
  const databaseUrl = () => resolveDatabaseUrl(loadConfig({ FORGE_HOME: home }));
  const pidOf = (name: ProcessName) => runningProcess(home, name)?.pid;

  const spawn = (...args: string[]) => {
    const process = startBackground(file, [...prefix, ...args], { ...options, env, cwd });
    launched.push(process);
    return process;
  };

  return {
    cwd,
    home,
    port,
    url,
    spawn,
    pidOf,
    databaseUrl,
    running: () => SERVICES.filter(pidOf),
    untilNothingRuns: () => until(() => !SERVICES.some(pidOf)),
    sql: (text: string) => query(databaseUrl(), text),
    gql: (text: string) => postGraphql(text, undefined, { url, key: readOperatorKey(home) }),
    forge: (args: string[], extra?: Environment) =>
      runCommand(file, [...prefix, ...args], { ...options, cwd, env: { ...env, ...extra } }),
    async start(...flags: string[]) {
      const launcher = spawn('start', '--json', ...flags);
      await launcher.waitFor(() => launcher.stdout().endsWith('}\n'));
      return { ...launcher, ready: JSON.parse(launcher.stdout()) as Ready };
    },
  };
}

export type Installation = Awaited<ReturnType<typeof newInstallation>>;
