import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Environment,
  freePort,
  hasApiStarted,
  loadConfig,
  loadSettings,
  runningProcess,
  startServices,
  Supervisor,
} from '@forge/host';
import { build, distPath, runFolder } from '../support/build';
import { databaseAt } from '../support/database';
import { type PostgresRelay, startPostgresRelay } from '../support/postgres-relay';
import { mustRun } from '../support/run-command';
import { serviceSettings } from '../support/services';
import { Stack, type WorkerHandle } from '../support/stack';
import { until } from '../support/until';

const REPLICAS = 2;
const RECOVERY_MS = 180_000;

type Service = 'postgres' | 'temporal';

/** Two APIs and two workers, on a Postgres and a Temporal that nothing else uses. */
export class Cluster {
  stack!: Stack;
  /** By the key that each gives the model, which is how the model tells them apart. */
  readonly workers = new Map<string, WorkerHandle>();
  private readonly home = mkdtempSync(join(runFolder(), 'drill-'));
  private supervisor?: Supervisor;
  private readonly relays: Partial<Record<Service, PostgresRelay>> = {};
  private readonly killed = new Set<number>();

  /** A service that is to go silent is reached through a relay, which the others need not pay for. */
  async open(env: Environment, relayed: Record<Service, boolean>): Promise<void> {
    const own = { FORGE_HOME: this.home };
    this.supervisor = await Supervisor.open(this.home, () => {});
    await Promise.all([
      startServices(this.supervisor, loadConfig(own), { env: process.env }),
      build('api', 'worker'),
    ]);
    const { databaseUrl: url, temporal } = loadSettings(own);
    const database = databaseAt(url);
    const { relays } = this;
    if (relayed.postgres) relays.postgres = await startPostgresRelay(url);
    if (relayed.temporal) relays.temporal = await startPostgresRelay(`tcp://${temporal.address}`);
    const shared = Object.keys(serviceSettings()).filter((name) => name.startsWith('TEMPORAL_'));
    this.stack = new Stack({ ...database, drop: database.disconnect }, await freePort(), {
      ...Object.fromEntries(shared.map((name) => [name, ''])),
      TEMPORAL_ADDRESS: relays.temporal ? new URL(relays.temporal.url).host : temporal.address,
      DATABASE_URL: relays.postgres?.url ?? url,
      ...env,
    });
    await mustRun(process.execPath, [distPath('migrate.js')], this.stack.processOptions());
    await this.replenish();
  }

  /** Its supervisor starts it again on the same port, after a longer pause each time. */
  killService(name: Service): void {
    const pid = runningProcess(this.home, name)?.pid;
    if (!pid) throw new Error(`${name} ended without being killed.`);
    this.killed.add(pid);
    process.kill(pid, 'SIGKILL');
  }

  /** It comes back with no data. */
  wipeTemporal(): void {
    this.killService('temporal');
    const folder = join(this.home, 'temporal');
    for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
  }

  /** Those in a transaction keep their locks. The rest end unheard, or a few rounds would fill Postgres with them. */
  async silencePostgres(): Promise<void> {
    this.relays.postgres!.silence();
    await this.stack.sql(
      `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE state = 'idle' AND application_name LIKE 'forge%'`,
    );
  }

  silenceTemporal(): void {
    this.relays.temporal!.silence();
  }

  async servicesBack(): Promise<void> {
    const isBack = (name: Service) => {
      const pid = runningProcess(this.home, name)?.pid;
      return pid !== undefined && !this.killed.has(pid);
    };
    // Not until the runs are resumed, as the workers that would do it may have yet to be replaced.
    const isReady = ({ url }: { url: string }) => hasApiStarted(url);
    await until(
      async () =>
        isBack('postgres') &&
        isBack('temporal') &&
        (await Promise.all(this.stack.apis.map(isReady))).every(Boolean),
      { timeoutMs: RECOVERY_MS },
    );
  }

  /** Only what the drill kills may die. */
  requireWhole(): void {
    const { apis, workers } = this.stack;
    if (apis.length === REPLICAS && workers.length === REPLICAS) return;
    throw new Error('An API or a worker ended without being killed.');
  }

  async replenish(apis = REPLICAS, workers = REPLICAS): Promise<void> {
    await Promise.all([
      ...Array.from({ length: apis }, () => this.stack.startApi()),
      ...Array.from({ length: workers }, async (_, index) => {
        const key = `worker-${this.workers.size + index}`;
        this.workers.set(key, await this.stack.startWorker({ FORGE_AI_API_KEY: key }));
      }),
    ]);
  }

  async close(): Promise<void> {
    const { apis = [], workers = [], temporal } = this.stack ?? {};
    await Promise.all([...apis, ...workers].map((each) => each.kill('SIGKILL')));
    await temporal?.connection.close();
    for (const relay of Object.values(this.relays)) relay.close();
    await this.supervisor?.stop();
  }
}
