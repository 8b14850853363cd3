import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, isApiReady } from '@forge/host';
import { withHermes } from '../engines/helpers';
import { hold } from '../support/fault-points';
import { type PostgresRelay, startPostgresRelay } from '../support/postgres-relay';
import type { Scene } from '../support/scene';
import { until } from '../support/until';
import { overWebsocket } from '../support/websocket';
import { gate, never, useWorld } from '../support/world';
import { agent, onProvider } from './completions/helpers';
import { EXAMPLES_PART_WAY } from './examples';
import { freesTheLockOfAFrozenWorker, keepsResultsThroughSilence, type Processes } from './outages';

const world = useWorld({ env: { FORGE_SWEEP_INTERVAL: '1', FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });

const pay = { id: 'pay', tool: 'billing/pay' };
const paid = { pay: () => 'paid' };
const killWorkers = () => Promise.all(world.stack.workers.map((worker) => worker.kill('SIGKILL')));

beforeEach(async () => {
  if (world.stack.workers.length === 0) await world.stack.startWorker();
});

test('after kill -9 of the worker, finished work stays finished and only what is safe is repeated', async () => {
  const five = await world.scene();
  five.answer(({ prompt }) => (five.requests.length === 4 ? { text: 'half', hang: true } : `did ${prompt}`));
  const firstHangs = () => {
    let calls = 0;
    return () => (++calls === 1 ? never() : 'answered');
  };
  const payment = await world.scene({ tools: { pay: firstHangs() } });
  const lookup = await world.scene({ tools: { look: { handler: firstHangs(), readOnly: true } } });
  const thinkers = await Promise.all(
    (['responses', 'anthropic'] as const).map(async (api) => {
      const s = await world.scene({ tools: paid });
      const secondTurn = firstHangs();
      const requests = await onProvider(world, s, api, ({ toolResults }) =>
        toolResults.length > 0 ? secondTurn() : { reasoning: 'It is due.', toolCalls: [{ name: 'pay' }] },
      );
      const id = await s.begin(agent, { input: 'Pay' });
      await until(() => requests().length === 2);
      return { s, id, requests };
    }),
  );
  const ids = await Promise.all([
    five.begin({ steps: [1, 2, 3, 4, 5].map((n) => ({ id: `s${n}`, prompt: `${n}` })) }),
    payment.begin({ steps: [pay] }),
    lookup.begin({ steps: [{ id: 'look', tool: 'billing/look' }] }),
  ]);
  await until(
    () => five.requests.length === 4 && payment.billing.calls.length + lookup.billing.calls.length === 2,
  );

  await killWorkers();
  await world.stack.startWorker();

  // The promise is 15 s from a new worker's start.
  await until(() => five.requests.length > 4, { timeoutMs: 15_000 });
  expect(await five.ended(ids[0])).toMatchObject({ status: 'succeeded', output: 'did 5' });
  expect(five.prompts).toEqual(['1', '2', '3', '4', '4', '5']);
  expect((await lookup.ended(ids[2])).output).toBe('answered');

  for (const { s, id, requests } of thinkers) {
    expect((await s.ended(id)).output).toBe('answered');
    const [, cutOff, again] = requests().map(({ body }) => JSON.stringify(body));
    expect([again, requests().length, s.billing.calls.length]).toEqual([cutOff, 3, 1]);
    expect(again).toMatch(/"(encrypted_content|signature)":"\S+"/);
  }

  const [question] = await payment.pending(ids[1]);
  expect([question.kind, payment.billing.calls.length]).toEqual(['unknownOutcome', 1]);
  await payment.decide(question.id, 'takeAsDone');
  expect((await payment.ended(ids[1])).status).toBe('succeeded');
  expect(payment.billing.calls).toHaveLength(1);
});

test('after kill -9 between an answer and its record, a person is asked and nothing is sent again', async () => {
  await killWorkers();
  await world.stack.startWorker({ FORGE_WORKER_TIMEOUT: '4' });
  const s = await world.scene({ tools: paid });
  const answered = hold(world.stack, 'call.answered', s.workspaceId);
  const id = await s.begin({ steps: [pay] });
  await answered.reached();
  const { pendingActivities } = (await world.stack.temporal.workflow.getHandle(id).describe()).raw;
  expect(Number(pendingActivities![0]!.activityOptions!.heartbeatTimeout!.seconds)).toBe(4);

  await killWorkers();
  answered.release();
  await world.stack.startWorker();
  const [question] = await s.pending(id);
  expect([question.kind, s.billing.calls.length]).toEqual(['unknownOutcome', 1]);
});

test('runs end as their starting version says, through a restart of everything and an edit', async () => {
  const s = await world.scene({ tools: paid });
  const versioned = (version: number) => [
    { name: 'child', steps: [{ id: 'say', set: { version } }] },
    {
      steps: [
        { ...pay, args: { version }, approval: true },
        { id: 'child', call: 'child' },
      ],
    },
    {
      name: 'sleeper',
      steps: [
        { id: 'rest', wait: '3s' },
        { id: 'child', call: 'child' },
      ],
    },
  ];
  await s.define(versioned(1));
  const [approved, cancelled] = [await s.start(), await s.start()];
  const [approval] = await s.pending(approved);
  const sleeper = await s.start({ name: 'sleeper' });
  await s.waiting(sleeper);

  await killWorkers();
  await s.decide(approval.id, 'approve');
  await s.cancel(cancelled);
  const queued = await s.start({ name: 'sleeper' });
  await s.define(versioned(2));
  await until(async () => (await s.read(queued)).waitingFor[0]?.kind === 'worker');
  await world.stack.apis[0]!.kill('SIGKILL');
  await Promise.all([world.stack.startApi(), world.stack.startWorker()]);

  for (const id of [approved, sleeper, queued]) {
    expect(await s.ended(id)).toMatchObject({ status: 'succeeded', output: { version: 1 } });
  }
  expect(await s.status(cancelled)).toBe('cancelled');
  expect(s.received('pay')).toEqual([{ version: 1 }]);
});

test("a step's time-out counts no time that it waits for a slot, in a run that it started too", async () => {
  const TIMEOUT_MS = 5000;
  const answer = gate<string>();
  const s = await world.scene({ tools: { ...paid, hog: () => answer } });
  const timeout = `${TIMEOUT_MS}ms`;
  await s.define([
    { name: 'direct', steps: [{ ...pay, approval: true, timeout }] },
    { name: 'child', steps: [{ ...pay, approval: true }] },
    { name: 'caller', steps: [{ id: 'child', call: 'child', timeout }] },
  ]);
  const ids = [await s.start({ name: 'direct' }), await s.start({ name: 'caller' })];
  const approvals = await Promise.all(ids.map((id) => s.pending(id)));
  await Promise.all(world.stack.workers.map((worker) => worker.kill('SIGTERM')));
  await world.stack.startWorker({ FORGE_WORKER_SLOTS: '1' });
  await s.begin({ steps: [{ id: 'hog', tool: 'billing/hog' }] });
  await until(() => s.received('hog').length === 1);

  for (const [approval] of approvals) await s.decide(approval.id, 'approve');
  // It is time itself that must pass.
  await sleep(TIMEOUT_MS + 1000);
  answer.open('done');
  for (const id of ids) expect(await s.ended(id)).toMatchObject({ status: 'succeeded', output: 'paid' });
  expect(s.received('pay')).toHaveLength(2);
  await killWorkers();
});

test('a start and a decision that Temporal never heard are sent by the sweep', async () => {
  const s = await world.scene({ tools: paid });
  await s.define([{ steps: [{ ...pay, approval: true }] }]);
  const cutOff = await world.stack.startApi(
    { TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}` },
    '/healthz',
  );

  const id = await s.start({}, { url: cutOff.url });
  await s.decideNext(id, 'approve', {}, { url: cutOff.url });
  expect((await s.ended(id)).status).toBe('succeeded');
  expect(s.billing.calls).toHaveLength(1);
  await until(() => cutOff.output().includes('The sweep will send this wake'));
  await cutOff.kill('SIGKILL');
});

test('the examples with branches and undos go on after kill -9 of the worker, and do nothing twice', async () => {
  const checks = await Promise.all(EXAMPLES_PART_WAY.map((takePartWay) => takePartWay(world)));
  await killWorkers();
  await world.stack.startWorker();
  await Promise.all(checks.map((check) => check()));
});

/** Returns once the run has another. */
async function terminate(id: string) {
  const workflow = world.stack.temporal.workflow.getHandle(id);
  const { runId } = await workflow.describe();
  await workflow.terminate();
  await until(async () => (await workflow.describe()).runId !== runId);
}

test('a run goes on when its workflow, or one above it, is terminated, and a child cancelled in Temporal ends', async () => {
  const s = await world.scene({ tools: paid });
  await s.define([
    {
      name: 'inner',
      steps: [
        { ...pay, id: 'before' },
        { ...pay, approval: true },
      ],
    },
    { name: 'middle', steps: [{ id: 'inner', call: 'inner' }] },
    { steps: [pay, { id: 'middle', call: 'middle' }] },
  ]);
  const [id, other] = [await s.start(), await s.start({ name: 'middle' })];
  const [[approval], [abandoned]] = [await s.pending(id), await s.pending(other)];
  const inner = world.stack.temporal.workflow.getHandle(approval.runId);
  const first = (await inner.describe()).runId;
  await terminate(id);
  await until(async () => (await inner.describe()).runId !== first);
  await terminate(approval.runId);
  await s.decide(approval.id, 'approve');
  expect(await s.ended(id)).toMatchObject({ status: 'succeeded', path: ['pay', 'middle'] });

  await world.stack.temporal.workflow.getHandle(abandoned.runId).cancel();
  expect((await s.ended(abandoned.runId)).status).toBe('cancelled');
  expect(s.billing.calls).toHaveLength(4);
});

test("an item's child runs on through the termination of its parent, and is resumed after its own", async () => {
  const s = await world.scene({ tools: paid });
  await s.define([{ name: 'child', steps: [pay, { id: 'ask', approval: true }] }]);
  const id = await s.begin({ steps: [{ id: 'all', each: [1], call: 'child' }] });
  const [approval] = await s.pending(id);
  await terminate(id);
  await until(() =>
    world.stack.database.finds('SELECT FROM runs WHERE id = $1 AND wakes_parent', [approval.runId]),
  );
  await terminate(approval.runId);
  await s.decide(approval.id, 'approve');
  expect([(await s.ended(id)).status, s.billing.calls.length]).toEqual(['succeeded', 1]);
});

describe('a step whose workflow is lost just as it gives up', () => {
  async function endedAfterLoss(s: Scene, fail: () => Promise<string>) {
    const givingUp = hold(world.stack, 'step.givingUp', s.workspaceId);
    const id = await fail();
    await givingUp.reached();
    await terminate(id);
    await until(() => givingUp.count() === 2).finally(givingUp.release);
    return s.ended(id);
  }

  test("does not make a runtime's turn again after a time-out", async () => {
    const { s, hermes } = await withHermes(world, 'C');
    hermes.onRun = never;
    const retry = { attempts: 2, delay: '10ms' };
    await s.define([
      { name: 'flow', steps: [{ id: 'do', agent: 'main', prompt: 'Go', timeout: '4s', retry }] },
    ]);
    const { error } = await endedAfterLoss(s, () => s.start({ name: 'flow' }));
    expect([error.code, hermes.runs.length]).toEqual(['timeout', 1]);
  });

  test('does not let its model go on past a call that a person chose to fail', async () => {
    const s = await world.scene({ tools: { pay: never }, model: () => ({ toolCalls: [{ name: 'pay' }] }) });
    const { error } = await endedAfterLoss(s, async () => {
      const id = await s.begin({ kind: 'agent', tools: ['billing/pay'] }, { input: 'go' });
      await until(() => s.billing.calls.length === 1);
      await s.billing.restart();
      await s.decideNext(id, 'reject');
      return id;
    });
    expect([error.code, s.requests.length, s.billing.calls.length]).toEqual(['unknown_outcome', 1, 1]);
  });
});

test('a worker leaves alone the runs that another has moved elsewhere, and resumes them if they come back', async () => {
  const { stack } = world;
  const s = await world.scene();
  const id = await s.begin({ steps: [{ id: 'ask', approval: true }] });
  const [approval] = await s.pending(id);
  const workflow = stack.temporal.workflow.getHandle(id);
  const { runId: first } = await workflow.describe();
  await stack.sql(`WITH moved AS (UPDATE temporal_namespaces SET in_use = false)
    INSERT INTO temporal_namespaces (id, in_use, recovering) VALUES ('elsewhere', true, true)`);
  await until(() => stack.logs().includes('moved this database to a different Temporal'));
  expect([await isApiReady(stack.url), (await workflow.describe()).runId]).toEqual([false, first]);
  await until(async () => (await s.read(id)).waitingFor[0].kind === 'temporal');

  await stack.sql(`DELETE FROM temporal_namespaces WHERE id = 'elsewhere'`);
  await until(() => isApiReady(stack.url));
  expect((await stack.temporal.workflow.getHandle(id, first).describe()).status.name).toBe('TERMINATED');
  await s.decide(approval.id, 'approve');
  expect((await s.ended(id)).status).toBe('succeeded');
});

test('a branch and a clean-up go on when their workflows are terminated', async () => {
  const s = await world.scene({ tools: paid });
  const asking = (id: string) => ({ ...pay, id, approval: true });
  const parallel = { a: [{ ...pay, undo: { tool: pay.tool, approval: true } }], b: [asking('ask')] };
  const id = await s.begin({ steps: [{ id: 'both', parallel, stop: { status: 'failed' } }] });
  for (const stepId of ['ask', 'pay.undo']) {
    const [approval] = await s.pending(id);
    expect(approval.stepId).toBe(stepId);
    await terminate(approval.runId);
    await s.decide(approval.id, 'approve');
  }
  expect([(await s.cleanedUp(id)).status, s.billing.calls.length]).toEqual(['succeeded', 3]);
});

test('a run whose workflow keeps being terminated says so', async () => {
  const s = await world.scene();
  const id = await s.begin({ steps: [{ id: 'ask', approval: true }] });
  const [approval] = await s.pending(id);
  await world.stack.sql(
    `INSERT INTO lost_workflows SELECT $1, n::text, now() - n * interval '5 hours' FROM generate_series(1, 8) n`,
    [id],
  );
  await terminate(id);
  expect(await s.status(id)).toBe('waiting');
  await world.stack.temporal.workflow.getHandle(id).terminate();
  expect(await s.ended(id)).toMatchObject({
    status: 'failed',
    error: { code: 'lost', message: expect.stringContaining('resumed 5 times in a day') },
  });
  expect((await s.approval(approval.id)).status).toBe('withdrawn');
});

test('a worker that is asked to stop finishes its calls and makes no more, until a second signal', async () => {
  const answer = gate<string>();
  const s = await world.scene({
    tools: { pay: () => answer, hang: never },
    model: () => (s.requests.length === 1 ? answer : '{"ok":true}'),
  });
  const payment = await s.begin({ steps: [pay, { ...pay, id: 'again' }] });
  // Its first reply is no JSON, so the same activity would ask again.
  const thought = await s.begin(
    { name: 'think', steps: [{ id: 'ask', prompt: 'Hi', schema: { type: 'object' } }] },
    { name: 'think' },
  );
  const hung = await s.begin(
    { name: 'hang', steps: [{ id: 'hang', tool: 'billing/hang' }] },
    { name: 'hang' },
  );
  await until(() => s.billing.calls.length + s.requests.length === 3);
  const worker = world.stack.workers[0]!;
  void worker.kill('SIGTERM');
  await until(() => worker.output().includes('Calls under way get 2m'));
  answer.open('paid');
  for (const id of [payment, thought])
    await until(async () => (await s.read(id)).visits[0].calls[0].status === 'succeeded');
  expect([s.received('pay').length, s.requests.length, worker.isRunning()]).toEqual([1, 1, true]);

  await until(() => (void worker.kill('SIGTERM'), !worker.isRunning()));
  expect(await worker.exited).toBe(0);
  await s.cancel(hung);
  await world.stack.startWorker();
  expect([(await s.ended(payment)).status, (await s.ended(thought)).output]).toEqual([
    'succeeded',
    { ok: true },
  ]);
  expect([s.received('pay').length, s.requests.length]).toEqual([2, 2]);
});

test('a result is kept through the loss of every Postgres connection', async () => {
  const s = await world.scene({ tools: paid });
  const answered = hold(world.stack, 'call.answered', s.workspaceId);
  const id = await s.begin({ steps: [pay, { id: 'ask', prompt: '{{previous}}' }] });
  await answered.reached();
  const dropConnections = () =>
    world.stack.sql(
      `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
       WHERE datname = current_database() AND application_name LIKE 'forge%'`,
    );
  await dropConnections();
  answered.release();
  await dropConnections();
  await until(() => s.requests.length > 0);
  expect((await until(() => s.ended(id).catch(() => undefined))).status).toBe('succeeded');
  expect([s.prompts[0], s.billing.calls.length]).toEqual(['paid', 1]);
});

describe('with Postgres in trouble', () => {
  let relay: PostgresRelay;
  let processes: Processes;

  beforeAll(async () => {
    await killWorkers();
    relay = await startPostgresRelay(world.stack.database.url);
    const env = {
      DATABASE_URL: relay.url,
      FORGE_DATABASE_TIMEOUT: '2',
      FORGE_DRAIN_TIMEOUT: '1',
      FORGE_SWEEP_INTERVAL: '86400',
    };
    const [api, worker] = await Promise.all([world.stack.startApi(env), world.stack.startWorker(env)]);
    processes = { api, worker };
  });
  afterAll(() => relay.close());

  test('a frozen worker loses its lock, and those who wait for it leave the API its connections', () =>
    freesTheLockOfAFrozenWorker(world, processes));

  // Before the silence, which can leave a transaction open that this test's DDL would wait for.
  test('a full disk is the cause that a start and /readyz give', async () => {
    const s = await world.scene();
    await s.define([{ steps: [{ id: 'note', set: { n: 1 } }] }]);
    await world.stack.sql(`
      CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
      CREATE TRIGGER no_room BEFORE INSERT ON runs FOR EACH ROW
        WHEN (NEW.workspace_id = '${s.workspaceId}') EXECUTE FUNCTION no_room()`);
    const { url } = processes.api;
    const cause = expect.stringContaining("The database's disk is full");
    const start = () => s.start({}, { url }).catch((error) => error);
    await until(async () => (await start()).code === 'UNAVAILABLE');
    expect(await start()).toMatchObject({ code: 'UNAVAILABLE', message: cause });
    const ready = await fetch(`${url}/readyz`);
    expect([ready.status, await ready.json()]).toMatchObject([503, { cause }]);
    await world.stack.sql('DROP FUNCTION no_room CASCADE');
    expect((await s.ended(await s.start({}, { url }))).status).toBe('succeeded');
  });

  test('silent connections are replaced, the one that listens too, and answers are kept', async () => {
    const listeners = () =>
      world.stack.sql(
        `SELECT FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'`,
      );
    const before = (await listeners()).length;
    const { url } = processes.api;
    const changes = overWebsocket(
      'subscription { runsChanged { revision } }',
      {},
      { url, key: world.stack.operatorKey },
    );
    await changes.next();
    await changes.return(undefined);
    await until(async () => (await listeners()).length === before + 1);

    await keepsResultsThroughSilence(world, processes, relay.silence);
    await until(async () => (await listeners()).length >= before + 2);
  });

  test('a message that missed Temporal does not wait for a rare sweep', async () => {
    await world.stack.sql(`
      UPDATE temporal_namespaces SET swept_at = now() - interval '1 minute';
      INSERT INTO run_outbox (id, run_id, kind, key, created_at)
      VALUES (gen_random_uuid(), gen_random_uuid(), 'wake', 'missed', now() - interval '1 minute')`);
    await until(
      async () => (await world.stack.sql(`SELECT FROM run_outbox WHERE key = 'missed'`)).length === 0,
    );
  });

  test('SIGTERM is obeyed with every connection silent and a call that never ends', async () => {
    const s = await world.scene({ tools: { pay: never } });
    await s.begin({ steps: [pay] });
    await until(() => s.billing.calls.length === 1);
    relay.silence();
    const both = Object.values(processes);
    await Promise.all(both.map((each) => each.kill('SIGTERM')));
    expect(await Promise.all(both.map(({ exited }) => exited))).toEqual([0, 0]);
  });
});
