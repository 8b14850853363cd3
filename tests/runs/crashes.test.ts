import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '@forge/host';
import { hold } from '../support/fault-points';
import { until } from '../support/until';
import { gate, never, useWorld } from '../support/world';
import { recoversFromAnOutage } from './bulk/outage';
import { agent, onProvider } from './completions/helpers';
import { EXAMPLES_PART_WAY } from './examples';
import { lostWorkflows } from './lost-workflows';
import { troubleWithPostgres } from './postgres-trouble';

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

test('a bulk retry goes on after kill -9 of the worker and the loss of its workflow, and sends nothing twice', async () => {
  await recoversFromAnOutage(world, { runs: 8, doubtful: 2, losesWorkflow: true });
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

lostWorkflows(world);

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

troubleWithPostgres(world);
