import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isApiReady, loadSettings, temporalConnectionOptions } from '@forge/host';
import { Client, Connection } from '@temporalio/client';
import { followPlan, FORGE_ENV, planned, propose } from '../copilot/forge';
import { startBackground } from '../support/background';
import { build } from '../support/build';
import { type HttpServer, startHttpServer } from '../support/http-server';
import { type ModelServer, startModelServer } from '../support/model-server';
import { mustRun } from '../support/run-command';
import { until } from '../support/until';
import { type Installation, newInstallation, SERVICES, stopLaunched } from './installation';

let forge: Installation;
let model: ModelServer;
let bank: HttpServer;
let review: { id: string; runId: string };
let launcher: Awaited<ReturnType<Installation['start']>>;

// One installation for all: each test leaves it running.
beforeAll(async () => {
  await build('api', 'worker', 'cli');
  model = await startModelServer(followPlan);
  bank = await startHttpServer(() => ({ body: {} }));
  forge = await newInstallation({ env: { ...FORGE_ENV, FORGE_AI_BASE_URL: model.url } });
  launcher = await forge.start();
  await forge.sql('CREATE TABLE kept AS SELECT 7 AS value');
  await temporal((client) => client.workflow.start('kept', { workflowId: 'kept', taskQueue: 'unserved' }));
  const message = planned('Make an agent', [propose({ kind: 'agent', name: 'patient' })]);
  await forge.gql(`mutation { sendMessage(name: "forge", message: "${message}") { id } }`);
  review = await until(
    async () => (await forge.gql('{ approvals { nodes { id runId } } }')).approvals.nodes[0],
  );
});
afterAll(() => Promise.all([stopLaunched(), model?.close(), bank?.close()]));

async function temporal<T>(use: (client: Client) => Promise<T>): Promise<T> {
  const connection = await Connection.connect(
    temporalConnectionOptions(loadSettings({ FORGE_HOME: forge.home })),
  );
  return use(new Client({ connection })).finally(() => connection.close());
}

async function expectAllWell(): Promise<void> {
  expect(forge.running()).toEqual(SERVICES);
  expect(await forge.sql('SELECT value FROM kept')).toEqual([{ value: 7 }]);
  expect((await temporal((client) => client.workflow.getHandle('kept').describe())).status.name).toBe(
    'RUNNING',
  );
}

/** The watchers that end the launcher's children when it dies. */
async function killTethers(): Promise<void> {
  const { stdout } = await mustRun('ps', ['-A', '-o', 'pid=,ppid=,args=']);
  const tethers = stdout
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, parent, ...args]) => Number(parent) === launcher.pid && args.includes('forge-tether'));
  expect(tethers).toHaveLength(SERVICES.length);
  for (const [pid] of tethers) process.kill(Number(pid), 'SIGKILL');
}

it('leaves nothing running after kill -9 of the launcher, and starts again', async () => {
  await launcher.kill('SIGKILL');
  await forge.untilNothingRuns();
  launcher = await forge.start();
  await expectAllWell();
});

it('replaces the processes that outlived a killed launcher', async () => {
  const orphans = SERVICES.map(forge.pidOf);
  await killTethers();
  await launcher.kill('SIGKILL');
  expect(forge.running()).toEqual(SERVICES);

  launcher = await forge.start();
  expect(launcher.output()).toContain('Postgres is left from an earlier start');
  expect(orphans).not.toContain(forge.pidOf('postgres'));
  await expectAllWell();
});

it('starts after kill -9 of everything, and spares a stranger that now has one of the old ids', async () => {
  await killTethers();
  const children = SERVICES.map((name) => forge.pidOf(name)!);
  await launcher.kill('SIGKILL');
  for (const pid of children) process.kill(pid, 'SIGKILL');
  await forge.untilNothingRuns();

  // Postgres ignores a process of another user, so the stranger is one of its own.
  const lock = join(forge.home, 'postgres', 'data', 'postmaster.pid');
  const { uid, gid } = statSync(lock);
  const stranger = startBackground('sleep', ['600'], { uid, gid, cwd: '/' });
  for (const path of [lock, ...SERVICES.map((name) => join(forge.home, 'run', `${name}.json`))]) {
    writeFileSync(path, readFileSync(path, 'utf8').replace(/\d+/, String(stranger.pid)));
  }

  launcher = await forge.start();
  await expectAllWell();
  expect(stranger.isRunning()).toBe(true);
  await stranger.kill();
});

it('restarts each process that dies', async () => {
  for (const name of SERVICES) {
    const pid = forge.pidOf(name)!;
    process.kill(pid, 'SIGKILL');
    await until(() => ![pid, undefined].includes(forge.pidOf(name)));
    await until(() => isApiReady(forge.url), { timeoutMs: 60_000 });
  }
  await expectAllWell();
  expect(launcher.output()).toContain('Postgres stopped (SIGKILL); starting it again');
});

it("keeps a review of Forge's through all of that, and saves it once when it is allowed", async () => {
  const { approval } = await forge.gql(`{ approval(id: "${review.id}") { status review } }`);
  expect(approval).toMatchObject({ status: 'pending', review: { summary: 'Create the agent patient' } });
  await forge.gql(`mutation { decideApproval(id: "${review.id}", decision: approve) { id } }`);
  await until(
    async () => (await forge.gql(`{ run(id: "${review.runId}") { status } }`)).run.status === 'succeeded',
    { timeoutMs: 90_000 },
  );
  expect(await forge.gql('{ definition(name: "patient") { version } }')).toEqual({
    definition: { version: 1 },
  });
});

it('restores a backup with a run in mid-wait, which asks before its side effect, and a schedule that comes back paused', async () => {
  const steps = [
    { id: 'hold', wait: { event: 'go' } },
    { id: 'look', http: { url: `${bank.url}/look` } },
    { id: 'pay', http: { method: 'POST', url: `${bank.url}/pay` } },
  ];
  const definitions = [
    { kind: 'workflow', name: 'payment', steps },
    { kind: 'schedule', name: 'yearly', target: 'payment', cron: '@yearly' },
  ];
  await forge.gql(
    `mutation { applyDefinitions(files: [{ path: "all.json", text: ${JSON.stringify(JSON.stringify(definitions))} }]) { items { name } } }`,
  );
  const { id } = (await forge.gql('mutation { startRun(name: "payment") { id } }')).startRun;
  const reaches = (where: Installation, status: string) =>
    until(async () => (await where.gql(`{ run(id: "${id}") { status } }`)).run.status === status, {
      timeoutMs: 60_000,
    });
  await reaches(forge, 'waiting');

  const file = join(forge.cwd, 'backup.tar.gz');
  expect(await forge.forge(['backup', file])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Stop it first'),
  });
  await launcher.kill();
  expect((await forge.forge(['backup', file])).status).toBe(0);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await forge.forge(['restore', file])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('holds an installation'),
  });

  const restored = await newInstallation({ env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });
  const cut = join(forge.cwd, 'cut.tar.gz');
  writeFileSync(cut, readFileSync(file).subarray(0, statSync(file).size - 2000));
  expect(await restored.forge(['restore', cut])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Cannot read'),
  });
  expect((await restored.forge(['restore', file])).status).toBe(0);
  await restored.start();
  expect(
    (await restored.gql('{ trigger(kind: schedule, name: "yearly") { pauseReason } }')).trigger.pauseReason,
  ).toContain('restored from a backup');
  await restored.gql(`mutation { signalRun(id: "${id}", event: "go") { duplicate } }`);
  const asked = await until(
    async () =>
      (await restored.gql('{ approvals(closed: false) { nodes { id stepId message } } }')).approvals.nodes[0],
    { timeoutMs: 60_000 },
  );
  expect([asked, bank.requests.map(({ path }) => path)]).toMatchObject([
    { stepId: 'pay', message: expect.stringContaining('may have been done since') },
    ['/look'],
  ]);
  await restored.gql(`mutation { decideApproval(id: "${asked.id}", decision: approve) { id } }`);
  await reaches(restored, 'succeeded');
  expect([bank.requests.length, existsSync(join(restored.home, 'restored-from'))]).toEqual([2, false]);
});
