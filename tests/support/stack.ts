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
import { createDatabase, type TestDatabase } from './database';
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

/** The built product, as real processes, with a database, a task queue and a home of its own. */
export async function startStack(options: StackOptions = {}): Promise<Stack> {
  const { apis = 1, workers = 1 } = options;
  const stack = new Stack(await createDatabase(await migratedTemplate()), await freePort(), options.env);
  try {
    await Promise.all([workers > 0 && build('worker'), options.console && build('console')]);
    const startApis = async () => {
      for (let count = 0; count < apis; count++) await stack.startApi();
    };
    await Promise.all([startApis(), ...Array.from({ length: workers }, () => stack.startWorker())]);
  } catch (error) {
    await stack.stop();
    throw error;
  }
  return stack;
}

export class Stack {
  /** The first API's address. When that one has ended, `startApi` takes the address again. */
  readonly url: string;
  readonly home = mkdtempSync(join(runFolder(), 'stack-'));
  readonly taskQueue: string;
  readonly env: Environment;
  readonly temporal: Client;
  /** Those that are running, oldest first. */
  apis: ApiHandle[] = [];
  workers: WorkerHandle[] = [];
  operatorKey = '';
  setupLink = '';
  private readonly started: { name: string; process: Background }[] = [];

  constructor(
    private readonly database: TestDatabase,
    port: number,
    env: Environment = {},
  ) {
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
    const api = { ...this.spawn('api', { FORGE_PORT: String(port), ...env }), url };
    this.apis = [...this.apis, api];
    void api.exited.then(() => (this.apis = this.apis.filter((other) => other !== api)));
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
    this.workers = [...this.workers, worker];
    void worker.exited.then(() => (this.workers = this.workers.filter((other) => other !== worker)));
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
      if (!isLast || process.env.TEMPORAL_ADDRESS) await this.clearTemporal();
    } finally {
      await this.temporal.connection.close();
      await this.database.drop();
    }
  };

  processOptions(env?: Environment, cwd = this.home): { env: Environment; cwd: string } {
    return { env: { ...this.env, ...env }, cwd };
  }

  private spawn(name: 'api' | 'worker', env?: Environment): Background {
    const child = startBackground(process.execPath, nodeArgs(`${name}.js`), this.processOptions(env));
    this.started.push({ name, process: child });
    return child;
  }

  private async clearTemporal(): Promise<void> {
    const { schedule, workflow } = this.temporal;
    const defined = await this.sql(`SELECT id FROM definitions WHERE kind = 'schedule'`).catch(() => []);
    for (const name of ['sweep', ...defined.map(({ id }) => `schedule-${id}`)])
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
