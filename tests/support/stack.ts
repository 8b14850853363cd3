import { randomBytes } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { basename, join } from 'node:path';
import {
  type Environment,
  freePort,
  loadSettings,
  readOperatorKey,
  readSetupLink,
  temporalConnectionOptions,
  writeApiUrl,
} from '@forge/host';
import { Client, Connection, ScheduleNotFoundError, WorkflowNotFoundError } from '@temporalio/client';
import { type Background, startBackground } from './background';
import { build, distPath, runFolder } from './build';
import { createDatabase, databaseAt, type TestDatabase } from './database';
import { type GqlOptions, postGraphql } from './graphql';
import { type CommandOptions, type CommandResult, runCommand } from './run-command';
import { serviceAddresses, serviceSettings } from './services';
import { migratedTemplate } from './template';

export { GqlError, type GqlOptions } from './graphql';

export interface StackOptions {
  /** Settings for every process, over the stack's own. */
  env?: Environment;
  /** Default 1. */
  apis?: number;
  /** Default 1. */
  workers?: number;
  /** Build the console too, for a test in the browser. Default false. */
  console?: boolean;
}

export type WorkerHandle = Background;
export type ApiHandle = Background & { url: string };

interface Started {
  name: 'api' | 'worker';
  process: Background;
  /** It has the stack's settings and no others. */
  isPlain: boolean;
}

/** A running stack as plain values, for the next test file to take up. */
export interface ShelvedStack {
  env: Environment;
  started: Started[];
  setupLink: string;
}

/** The built product, as real processes, with a database, a task queue and a home of its own. */
export async function startStack(options: StackOptions = {}, shelved?: ShelvedStack): Promise<Stack> {
  const { apis = 1, workers = 1 } = options;
  const stack = shelved
    ? Stack.takeUp(shelved)
    : new Stack(await createDatabase(await migratedTemplate()), await freePort(), options.env);
  try {
    await Promise.all([workers > 0 && build('worker'), options.console && build('console')]);
    const startApis = async () => {
      for (let count = stack.apis.length; count < apis; count++) await stack.startApi();
    };
    const missing = { length: workers - stack.workers.length };
    await Promise.all([startApis(), ...Array.from(missing, () => stack.startWorker())]);
  } catch (error) {
    await stack.stop();
    throw error;
  }
  return stack;
}

export class Stack {
  /** The first API's address. When that one has ended, `startApi` takes the address again. */
  readonly url: string;
  readonly home: string;
  readonly taskQueue: string;
  readonly env: Environment;
  readonly temporal: Client;
  operatorKey = '';
  setupLink = '';
  private started: Started[] = [];

  static takeUp({ env, started, setupLink }: ShelvedStack): Stack {
    const stack = new Stack(databaseAt(env.DATABASE_URL!), Number(env.FORGE_PORT), env, env.FORGE_HOME);
    stack.started = [...started];
    stack.operatorKey = readOperatorKey(stack.home) ?? '';
    stack.setupLink = setupLink;
    return stack;
  }

  constructor(
    readonly database: TestDatabase,
    port: number,
    env: Environment = {},
    home = mkdtempSync(join(runFolder(), 'stack-')),
  ) {
    this.home = home;
    this.url = `http://127.0.0.1:${port}`;
    this.env = {
      PATH: process.env.PATH,
      HOME: this.home,
      ...serviceSettings(),
      FORGE_HOME: this.home,
      FORGE_PORT: String(port),
      FORGE_PUBLIC_URL: this.url,
      FORGE_SECRET_KEY: randomBytes(32).toString('hex'),
      FORGE_TASK_QUEUE: `${basename(this.home)}-${port}`,
      FORGE_PASSWORD_COST: '10',
      FORGE_FAULT_POINTS: join(this.home, 'fault-points'),
      DATABASE_URL: database.url,
      TEMPORAL_ADDRESS: serviceAddresses().temporalAddress,
      ...env,
    };
    const settings = loadSettings(this.env);
    this.taskQueue = settings.temporal.taskQueue;
    const channelArgs = { 'grpc.max_receive_message_length': -1, 'grpc.enable_http_proxy': 0 };
    const connection = Connection.lazy({ ...temporalConnectionOptions(settings), channelArgs });
    this.temporal = new Client({ connection, namespace: settings.temporal.namespace });
    writeApiUrl(this.home, this.url);
  }

  /** Those that are running, oldest first. */
  get apis(): ApiHandle[] {
    return this.running('api').map(({ process }) => process as ApiHandle);
  }

  get workers(): WorkerHandle[] {
    return this.running('worker').map(({ process }) => process);
  }

  /** As the operator, unless the options say otherwise. */
  gql = <T = any>(query: string, variables?: object, options: GqlOptions = {}): Promise<T> => {
    const { key = this.operatorKey, url = this.url } = options;
    return postGraphql<T>(query, variables, { ...options, key, url });
  };

  sql = <Row = any>(text: string, params?: unknown[]): Promise<Row[]> => this.database.sql<Row>(text, params);

  cli = async (args: string[], options: CommandOptions = {}): Promise<CommandResult> => {
    await build('cli');
    return runCommand(process.execPath, [distPath('forge.js'), ...args], {
      ...options,
      ...this.processOptions(options.env, options.cwd),
    });
  };

  startApi = async (env?: Environment, probe: '/readyz' | '/healthz' = '/readyz'): Promise<ApiHandle> => {
    const port = this.apis.some((api) => api.url === this.url) ? await freePort() : this.env.FORGE_PORT;
    const url = `http://127.0.0.1:${port}`;
    const own = url === this.url ? env : { FORGE_PORT: String(port), ...env };
    const api = Object.assign(this.spawn('api', own), { url });
    await api.waitFor(() =>
      fetch(url + probe).then(
        ({ ok }) => ok,
        () => false,
      ),
    );
    this.operatorKey ||= readOperatorKey(this.home) ?? '';
    this.setupLink ||= readSetupLink(this.home) ?? '';
    return api;
  };

  startWorker = async (env?: Environment): Promise<WorkerHandle> => {
    await build('worker');
    const worker = this.spawn('worker', env);
    await worker.waitFor(() => worker.output().includes('worker ready'));
    return worker;
  };

  /** What every API and worker has written, those that have ended too. */
  logs = (): string =>
    this.started.map(({ name, process }) => `--- ${name} ${process.pid}\n${process.output()}`).join('\n');

  /** After the last stack an embedded Temporal is thrown away, and ending its workflows could take minutes. */
  stop = async ({ isLast = false } = {}): Promise<void> => {
    await Promise.all(this.started.map(({ process }) => process.kill('SIGKILL')));
    try {
      if (!isLast || process.env.TEMPORAL_ADDRESS) await this.clearTemporal(await this.scheduleNames());
    } finally {
      await this.temporal.connection.close();
      await this.database.drop();
    }
  };

  /** Leaves one API and one worker running, with no workspace but the default one, and nothing of the others in Temporal. */
  async shelve(): Promise<ShelvedStack> {
    const started = [this.running('api'), this.running('worker')].flatMap(
      (all) => all.find(({ isPlain }) => isPlain) ?? [],
    );
    await Promise.all(this.started.map((each) => started.includes(each) || each.process.kill('SIGKILL')));
    const schedules = await this.scheduleNames();
    await this.sql('DELETE FROM workspaces WHERE created_at > (SELECT min(created_at) FROM workspaces)');
    await this.clearTemporal(schedules, { keepSweep: true });
    await Promise.all([this.temporal.connection.close(), this.database.disconnect()]);
    for (const { process } of started) process.setAside();
    return { env: this.env, started, setupLink: this.setupLink };
  }

  processOptions(env?: Environment, cwd = this.home): { env: Environment; cwd: string } {
    return { env: { ...this.env, ...env }, cwd };
  }

  private spawn(name: 'api' | 'worker', env?: Environment): Background {
    const start = globalThis.shelf?.startBackground ?? startBackground;
    const child = start(process.execPath, nodeArgs(`${name}.js`), this.processOptions(env));
    this.started.push({ name, process: child, isPlain: !env });
    return child;
  }

  private running(name: Started['name']): Started[] {
    return this.started.filter((each) => each.name === name && each.process.isRunning());
  }

  private async scheduleNames(): Promise<string[]> {
    const defined = await this.sql(`SELECT id FROM definitions WHERE kind = 'schedule'`).catch(() => []);
    return defined.map(({ id }) => `schedule-${id}`);
  }

  private async clearTemporal(schedules: string[], { keepSweep = false } = {}): Promise<void> {
    const { schedule, workflow } = this.temporal;
    for (const name of keepSweep ? schedules : ['sweep', ...schedules])
      await schedule.getHandle(`${this.taskQueue}-${name}`).delete().catch(ignoreMissing);
    const open = workflow.list({
      query: `TaskQueue IN ('${this.taskQueue}', '${this.taskQueue}-chat') AND ExecutionStatus = 'Running'`,
    });
    for await (const { workflowId } of open)
      await workflow.getHandle(workflowId).terminate().catch(ignoreMissing);
  }
}

/** The benchmark and the drill run as the launcher does. Tests start too many processes to pay for source maps. */
function nodeArgs(bundle: string): string[] {
  return [...(process.env.JEST_WORKER_ID ? [] : ['--enable-source-maps']), distPath(bundle)];
}

function ignoreMissing(error: unknown): void {
  if (!(error instanceof ScheduleNotFoundError || error instanceof WorkflowNotFoundError)) throw error;
}
