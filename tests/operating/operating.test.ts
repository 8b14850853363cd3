import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isApiReady } from '@forge/host';
import { refusal } from '../issues/tracker';
import { Bulk } from '../support/bulk';
import { runFolder } from '../support/build';
import { type HttpServer, startHttpServer } from '../support/http-server';
import { OPERATOR_EMAIL, signIn } from '../support/people';
import { until } from '../support/until';
import { overWebsocket } from '../support/websocket';
import { gate, World } from '../support/world';
import { ASK, createHook, deliver } from '../triggers/helpers';
import { rotationTests } from './rotation';

const SLOTS = 4;
const healthFile = join(runFolder(), 'worker-alive');
const world = new World();
let collector: HttpServer;

beforeAll(async () => {
  collector = await startHttpServer(() => ({ body: {} }));
  await world.open({
    env: {
      ...{
        OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
        OTEL_BSP_SCHEDULE_DELAY: '100',
        FORGE_HEALTH_FILE: healthFile,
      },
      ...{
        FORGE_WORKER_SLOTS: String(SLOTS),
        FORGE_RETENTION_DAYS: '30',
        FORGE_SWEEP_INTERVAL: '1',
        FORGE_TRUST_PROXY: 'loopback',
      },
    },
  });
});
afterAll(() => world.close().finally(() => collector.close()));

const metrics = async () => (await fetch(`${world.stack.url}/metrics`)).text();

test('one trace joins the request, the run, its activities, the model and the tool, and holds no content', async () => {
  const s = await world.scene({
    model: ({ toolResults }) =>
      toolResults[0] ? 'A confidential reply' : { toolCalls: [{ name: 'billing/look' }] },
    tools: { look: () => 'A confidential result' },
  });
  await s.define([
    { kind: 'agent', name: 'inner', tools: ['billing/look'] },
    { steps: [{ id: 'ask', call: 'inner', input: '{{input}}' }] },
  ]);
  const traceId = 'ab'.repeat(16);
  const id = await s.start(
    { input: 'A confidential question' },
    { headers: { traceparent: `00-${traceId}-${'cd'.repeat(8)}-01` } },
  );
  const read = () =>
    collector.requests
      .flatMap(({ json }) =>
        json.resourceSpans.flatMap((each: any) => each.scopeSpans.flatMap(({ spans }: any) => spans)),
      )
      .filter((span) => span.traceId === traceId);
  const above = (span: any): string[] =>
    span ? [...above(read().find(({ spanId }) => spanId === span.parentSpanId)), span.name] : [];
  const named = (start: string) => read().find(({ name }) => name.startsWith(start));
  await until(() => named('invoke_workflow') && named('POST'));

  const down = ['POST /graphql', 'invoke_workflow main', 'invoke_agent inner', 'activity advance'];
  expect([above(named('chat')), above(named('execute_tool'))]).toEqual([
    [...down, 'chat scene-1'],
    [...down, 'execute_tool billing/look'],
  ]);
  expect(named('chat').attributes).toContainEqual({
    key: 'gen_ai.usage.input_tokens',
    value: { intValue: 10 },
  });
  expect(world.stack.logs()).toMatch(new RegExp(`"runId":"${id}".*"status":"succeeded".*A run ended`));
  expect(world.stack.logs() + collector.requests.map(({ body }) => body).join()).not.toContain(
    'confidential',
  );
});

test("/metrics has the workers' totals and what waits now, for this machine alone", async () => {
  const s = await world.scene();
  const id = await s.begin({
    steps: [
      { id: 'ask', prompt: 'Hi' },
      { id: 'sign', approval: true },
    ],
  });
  await s.waiting(id);
  const expected = [
    'forge_runs_open{status="waiting"} 1',
    'forge_waits{kind="approval"} 1',
    'forge_waits{kind="credential"} 0',
    'forge_waits{kind="budget"} 0',
    'forge_workers 1',
    'forge_runs_ended_total{status="succeeded",trigger="manual"} 1',
    'forge_run_queue_seconds_count{trigger="manual"} 2',
    'forge_spend_usd_total{model="scene-2"} 0.00002',
    'forge_model_tokens_total{model="scene-2",type="output"} 5',
    'forge_model_call_seconds_bucket{model="scene-2",status="succeeded",le="+Inf"} 1',
  ];
  // Spend is read from the ledger at once, and the worker adds its counts a moment later.
  await until(async () => {
    const lines = (await metrics()).split('\n');
    return expected.every((line) => lines.includes(line));
  });
  const bounds = [...(await metrics()).matchAll(/scene-2.*le="([\d.]+)"/g)].map(([, bound]) => Number(bound));
  expect([bounds.length, bounds]).toEqual([12, bounds.toSorted((a, b) => a - b)]);
  expect(
    (await fetch(`${world.stack.url}/metrics`, { headers: { 'x-forwarded-for': '192.0.2.1' } })).status,
  ).toBe(401);
  expect(existsSync(healthFile)).toBe(true);
});

test('/metrics needs its token once Forge has a public address', async () => {
  const FORGE_PUBLIC_URL = 'https://forge.example.test';
  const token = 'a-token-for-the-metrics';
  const statuses = [];
  for (const env of [{}, { FORGE_METRICS_TOKEN: token }]) {
    const api = await world.stack.startApi({ FORGE_PUBLIC_URL, ...env });
    for (const sent of ['wrong', token])
      statuses.push(
        (await fetch(`${api.url}/metrics`, { headers: { authorization: `Bearer ${sent}` } })).status,
      );
    await api.kill();
  }
  expect(statuses).toEqual([401, 401, 401, 200]);
});

test('chat is answered while other runs hold every slot', async () => {
  const busy = gate<string>();
  const s = await world.scene({ model: ({ prompt }) => (prompt === 'Hello' ? 'Hello to you' : busy) });
  await s.define([{ kind: 'agent' }]);
  const burst = await Promise.all(Array.from({ length: SLOTS + 2 }, () => s.start({ input: 'Burst' })));
  await until(() => s.requests.length === SLOTS);
  expect((await s.ended((await s.chat('Hello')).id)).output).toBe('Hello to you');
  expect(s.requests).toHaveLength(SLOTS + 1);
  busy.open('Done');
  for (const id of burst) expect((await s.ended(id)).status).toBe('succeeded');
});

test("a run takes turns with another workspace's backlog, and a queued run says what it is behind", async () => {
  const QUEUED = 12;
  const calls: { prompt: string; answer: ReturnType<typeof gate<string>> }[] = [];
  const model = ({ prompt }: { prompt: string }) =>
    calls[calls.push({ prompt, answer: gate<string>() }) - 1]!.answer;
  const [busy, other] = [await world.scene({ model }), await world.scene({ model })];
  await busy.define([{ steps: [{ id: 'ask', prompt: 'Burst' }] }]);
  const ids = await Promise.all(Array.from({ length: SLOTS }, () => busy.start()));
  await until(() => calls.length === SLOTS);
  for (let count = 0; count < QUEUED; count++) ids.push(await busy.start());
  const own = await other.begin({ steps: [{ id: 'ask', prompt: 'Other' }] });

  const waitOf = (s: typeof busy, id: string) =>
    until(
      async () =>
        (await s.gql(`{ run(id: "${id}") { waitingFor { kind message behind } } }`)).run.waitingFor[0],
    );
  expect(await waitOf(other, own)).toEqual({
    kind: 'queue',
    message: 'Waiting for a worker to be free.',
    behind: 0,
  });
  expect(await waitOf(busy, ids.at(-1)!)).toEqual({
    kind: 'queue',
    message: 'Waiting for a worker, behind 11 earlier runs of main.',
    behind: 11,
  });

  await until(
    async () => (await world.stack.temporal.workflow.getHandle(own).describe()).raw.pendingActivities?.length,
  );
  for (let freed = 0; freed <= ids.length; freed++) {
    calls[freed]!.answer.open('Done');
    await until(() => calls.length > Math.min(SLOTS + freed, ids.length));
  }
  // In the order of arrival it would be the last.
  expect(calls.findIndex(({ prompt }) => prompt === 'Other') - SLOTS).toBeLessThan(QUEUED - 2);
  expect((await other.ended(own)).status).toBe('succeeded');
  for (const id of ids) await busy.ended(id);
});

test('runs beyond limits.concurrency queue, say so, and start in order as others end', async () => {
  const s = await world.scene();
  await s.define([{ limits: { concurrency: 2 }, steps: [{ id: 'hold', approval: true }] }]);
  const ids: string[] = [];
  for (let count = 0; count < 6; count++) ids.push(await s.start());
  const settled = async (...wanted: string[]) => {
    await until(async () => (await Promise.all(ids.map((id) => s.status(id)))).join() === wanted.join());
  };
  await settled('waiting', 'waiting', 'queued', 'queued', 'queued', 'queued');
  expect((await s.read(ids[2]!)).waitingFor).toMatchObject([
    { kind: 'turn', message: expect.stringContaining('at most 2') },
  ]);

  await s.cancel(ids[2]!);
  await s.decideNext(ids[0]!);
  await settled('succeeded', 'waiting', 'cancelled', 'waiting', 'queued', 'queued');
  await Promise.all([s.cancel(ids[1]!), s.decideNext(ids[3]!)]);
  await settled('succeeded', 'cancelled', 'cancelled', 'succeeded', 'waiting', 'waiting');
  const [{ most }] = await world.stack.sql(
    `SELECT max((SELECT count(*) FROM runs o WHERE id = ANY($1) AND o.started_at <= r.started_at AND coalesce(o.ended_at, 'infinity') > r.started_at))::int AS most
     FROM runs r WHERE id = ANY($1)`,
    [ids],
  );
  expect(most).toBe(2);
});

test('a run that ended before the retention goes, with its children and its conversation, and no other does', async () => {
  const s = await world.scene();
  await s.define([
    { kind: 'agent', name: 'inner' },
    { steps: [{ id: 'ask', call: 'inner' }] },
    { name: 'slow', steps: [{ id: 'hold', approval: true }] },
  ]);
  const [old, recent, open] = [await s.chat('Old'), await s.chat('Recent'), await s.start({ name: 'slow' })];
  await Promise.all([s.ended(old.id), s.ended(recent.id), s.waiting(open)]);
  const firstTry = await s.start({ name: 'slow' });
  await s.cancel(firstTry);
  const retry = await s.retry(firstTry);
  await s.cancel(retry);
  const age =
    'UPDATE runs SET created_at = created_at - $2::interval, ended_at = ended_at - $2::interval WHERE root_id = $1';
  for (const [id, by] of [
    [recent.id, '29 days'],
    [open, '99 days'],
    [firstTry, '40 days'],
    [old.id, '31 days'],
  ])
    await world.stack.sql(age, [id, by]);

  const left = async () =>
    (await s.gql('{ runs(nested: true) { nodes { id } } }')).runs.nodes.map(({ id }: any) => id);
  await until(async () => !(await left()).includes(old.id));
  expect(await left()).toEqual([retry, expect.any(String), recent.id, firstTry, open]);
  expect((await s.gql('{ conversations { nodes { id } } }')).conversations.nodes).toEqual([
    { id: recent.conversationId },
  ]);
});

test("a removed member's session, key and open subscription end", async () => {
  const s = await world.scene();
  const { userId, cookie, key } = await s.person('member');
  const changes = overWebsocket(
    'subscription { runsChanged { revision } }',
    {},
    { url: world.stack.url, cookie },
  );
  await changes.next();
  const ended = expect(changes.next()).rejects.toMatchObject(refusal('UNAUTHENTICATED'));
  await s.gql(`mutation { removeMember(userId: "${userId}") }`);
  await ended;
  for (const as of [{ cookie }, { key }])
    await expect(s.gql('{ inboxCount }', {}, as)).rejects.toMatchObject(refusal('UNAUTHENTICATED'));
});

test("behind a trusted proxy, wrong passwords count against the client's address", async () => {
  const guess = (from: string) =>
    world.stack.gql(
      'mutation { signIn(input: { email: "nobody@example.test", password: "a wrong guess" }) { __typename } }',
      {},
      { key: null, headers: { 'x-forwarded-for': from } },
    );
  const counters = async () => (await world.stack.sql('SELECT count(*)::int FROM rate_counters'))[0].count;
  const added = [];
  // Only the last address is the proxy's own word.
  for (const from of ['192.0.2.1', '192.0.2.2', '192.0.2.9, 192.0.2.2']) {
    const before = await counters();
    await expect(guess(from)).rejects.toMatchObject(refusal('UNAUTHENTICATED'));
    added.push((await counters()) - before);
  }
  expect(added).toEqual([2, 1, 0]);
});

test('after a restore, a call is sent only by a person who was told that it may have been made', async () => {
  const { stack } = world;
  const s = await world.scene({ tools: { pay: () => 'paid' } });
  const hold = { id: 'hold', wait: { event: 'go' } };
  const pay = (order: string, approval?: unknown) => ({
    id: 'pay',
    tool: 'billing/pay',
    args: { order },
    approval,
  });
  const flows = {
    pending: [pay('pending', { message: 'Pay?' })],
    given: [pay('given', true)],
    unattended: [hold, pay('unattended', { timeout: '1s', onTimeout: 'approve' })],
    retried: [hold, pay('retried')],
  };
  const ids: Record<string, string> = {};
  for (const [name, steps] of Object.entries(flows))
    await s.waiting((ids[name] = await s.begin({ name, steps }, { name })));
  const listed = await s.begin({ name: 'listed', steps: [hold, pay('listed')] }, { name: 'listed' });
  await s.waiting(listed);
  await s.cancel(listed);
  const bulk = await Bulk.preview(s, 'retry', { status: ['cancelled'] });
  await stack.workers[0]!.kill();
  await bulk.start();
  await s.decideNext(ids.given!);
  expect((await stack.cli(['migrate', '--after-restore'])).status).toBe(0);
  const { runId: outOfDate } = await stack.temporal.workflow.getHandle(ids.pending!).describe();
  await stack.startWorker();
  // It may be ahead of the database that was restored.
  const { status } = await stack.temporal.workflow.getHandle(ids.pending!, outOfDate).describe();
  expect(status.name).toBe('TERMINATED');
  await until(() => isApiReady(stack.url));
  await s.cancel(ids.retried!);
  ids.retried = await s.retry(ids.retried!);
  expect(await bulk.read()).toMatchObject({
    status: 'stopped',
    whyStopped: expect.stringContaining('restored from a backup'),
    counts: { done: 0, ready: 1 },
  });
  // The operation may have got to it since the backup.
  ids.listed = await s.retry(listed);
  for (const id of [ids.unattended!, ids.retried, ids.listed]) await s.signal(id, 'go');

  const cards = [];
  for (const [name, id] of Object.entries(ids))
    cards.push(
      await until(async () =>
        (await s.pending(id)).find(({ kind }) => name === 'pending' || kind === 'tool'),
      ),
    );
  expect(cards.map(({ message }) => message)).toEqual([
    expect.stringMatching(/restored from a backup.*\n\nPay\?$/),
    ...Array(4).fill(expect.stringContaining('restored from a backup')),
  ]);
  expect(cards.map(({ deadline }) => deadline)).toEqual(Array(5).fill(null));
  expect(s.received('pay')).toEqual([]);
  for (const { id, runId } of cards) await s.decide(id, 'approve').then(() => s.ended(runId));
  expect(s.received('pay').map(({ order }) => order)).toEqual(Object.keys(ids));
});

test('an API that is told to stop sends away those who wait for a webhook, finishes a reply of /v1, and exits', async () => {
  const reply = gate<string>();
  const s = await world.scene({ model: () => reply });
  await s.define([ASK, { kind: 'agent', name: 'helper', instructions: 'Help.' }]);
  const api = await world.stack.startApi();
  const answer = deliver(`${api.url}${new URL(await createHook(s)).pathname}?wait=60`, {});
  const completion = fetch(`${api.url}/v1/chat/completions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${s.key}`, 'content-type': 'application/json' },
    body: JSON.stringify({ model: 'helper', messages: [{ role: 'user', content: 'Hi' }] }),
  }).then((response) => response.json());
  await until(async () => s.requests.length === 1 && (await s.gql('{ inboxCount }')).inboxCount === 1);

  void api.kill('SIGTERM');
  expect(await answer).toMatchObject({ code: 202, status: 'waiting' });
  reply.open('Hello');
  expect([await completion, await api.exited]).toMatchObject([
    { choices: [{ message: { content: 'Hello' } }] },
    0,
  ]);
});

test('forge doctor names what is wrong, and reset-password lets a locked-out operator in', async () => {
  const { cli } = world.stack;
  await (await world.scene()).secret('TOKEN', 'a value');
  const failed = ({ checks }: any) =>
    checks.filter(({ status }: any) => status === 'failed').map(({ check }: any) => check);
  const [well, ill, { json }, unknown] = await Promise.all([
    cli(['doctor', '--json']),
    cli(['doctor', '--json'], { env: { FORGE_SECRET_KEY: 'not the key that it was saved with' } }),
    cli(['reset-password', '--json']),
    cli(['reset-password', 'nobody@example.test']),
  ]);
  expect([well.status, failed(well.json), ill.status, failed(ill.json)]).toEqual([0, [], 1, ['Secrets']]);
  expect([unknown.status, unknown.stderr]).toEqual([1, expect.stringContaining('Nobody has the email')]);

  await expect(signIn(world.stack, OPERATOR_EMAIL)).rejects.toThrow();
  await expect(world.stack.gql('{ inboxCount }', {}, { cookie: world.operatorCookie })).rejects.toMatchObject(
    refusal('UNAUTHENTICATED'),
  );
  expect(json.email).toBe(OPERATOR_EMAIL);
  world.operatorCookie = (await signIn(world.stack, OPERATOR_EMAIL, json.password)).cookie;
});

rotationTests(world);
