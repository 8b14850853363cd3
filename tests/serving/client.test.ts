import { inspect } from 'node:util';
import type * as Client from '../../libs/sdk/src/public';
import { build, distPath } from '../support/build';
import { type HttpServer, startHttpServer } from '../support/http-server';
import { useWorld } from '../support/world';

const world = useWorld();
const it = test.concurrent;
const relays: HttpServer[] = [];
let client: typeof Client;

beforeAll(async () => {
  await build('sdk');
  client = await import(distPath('client', 'index.js'));
});
afterAll(() => Promise.all(relays.map((relay) => relay.close())));

/** Forge gets every request, and its first reply to each is lost. */
async function lossy(key: string, options: Client.ClientOptions = {}) {
  const seen = new Set<string>();
  const relay = await startHttpServer(async ({ method, url, headers, bytes }, response) => {
    const passed = ['authorization', 'content-type', 'idempotency-key'].filter((name) => headers[name]);
    const answer = await fetch(world.stack.url + url, {
      method,
      headers: passed.map((name) => [name, String(headers[name])]),
      body: method === 'GET' ? undefined : new Uint8Array(bytes),
    });
    const body = Buffer.from(await answer.arrayBuffer());
    const request = `${url} ${headers['idempotency-key']} ${bytes}`;
    if (seen.has(request)) return { status: answer.status, body };
    seen.add(request);
    response.destroy();
  });
  relays.push(relay);
  return new client.ForgeClient({ url: relay.url, key, ...options });
}

async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

async function runIds(s: { gql: (query: string) => Promise<any> }): Promise<string[]> {
  return (await s.gql('{ runs(of: "main") { nodes { id } } }')).runs.nodes.map(({ id }: any) => id);
}

it('starts, signals and decides once, and misses no event, though every first reply is lost', async () => {
  const s = await world.scene();
  await s.define([
    { name: 'child', steps: [{ id: 'ask', approval: { message: 'Ship it?' } }] },
    {
      steps: [
        { id: 'check', call: 'child' },
        { id: 'paid', wait: { event: 'paid' } },
        { id: 'last', set: { order: 'input.order', paid: 'steps.paid' } },
      ],
    },
  ]);
  const forge = await lossy(s.key);
  const file = await forge.upload('März.txt', Buffer.from('An invoice'));
  const { id } = await forge.start('main', { input: { order: 9007199254740993n }, files: [file] });
  const following = all(forge.follow(id));

  const amount = new client.ExactNumber('0.12345678901234567890123');
  const answered = [];
  for await (const approval of forge.approvals(id)) {
    answered.push(await forge.decide(approval, 'approve', { comment: 'Yes' }));
    answered.push(await forge.signal(id, 'paid', { data: { amount } }));
  }
  expect(answered).toMatchObject([
    { status: 'approved', source: 'child', message: 'Ship it?', comment: 'Yes' },
    { runId: id, duplicate: false },
  ]);
  expect(await forge.output(id)).toStrictEqual({
    order: new client.ExactNumber('9007199254740993'),
    paid: { amount },
  });
  expect(await runIds(s)).toEqual([id]);

  const events = await following;
  const { runLog } = await s.gql(`{ runLog(id: "${id}") { events { seq type status } } }`);
  expect(events).toMatchObject(runLog.events);
  expect(events.filter(({ type }) => type === 'event')).toHaveLength(1);
  expect(await all(forge.follow(id, { after: events.at(-2)!.seq }))).toEqual(events.slice(-1));

  expect(await forge.files(id)).toMatchObject([{ name: 'März.txt' }]);
  const [stored] = await forge.files(id);
  expect(Buffer.from(await forge.download(stored!.id)).toString()).toBe('An invoice');
  expect(inspect(forge, { depth: 9, showHidden: true })).not.toContain(s.key);
});

it('gives the key of a start that it gave up on, which finds that run later', async () => {
  const s = await world.scene();
  await s.define([{ steps: [{ id: 'paid', wait: { event: 'paid' } }] }]);
  const error = await (await lossy(s.key, { retryForMs: 0 })).start('main').catch((error) => error);
  expect(error).toBeInstanceOf(client.ForgeClientError);
  expect(error).toMatchObject({ code: 'UNREACHABLE', mayBeDone: true });

  const forge = await lossy(s.key);
  const { id } = await forge.start('main', { idempotencyKey: error.details.idempotencyKey });
  expect(await runIds(s)).toEqual([id]);
  await expect(forge.start('main', { idempotencyKey: '' })).rejects.toMatchObject({ code: 'BAD_INPUT' });
  await expect(forge.start('mian')).rejects.toMatchObject({ code: 'NOT_FOUND' });

  const signal = AbortSignal.timeout(100);
  const waits = [
    forge.wait(id, { signal }),
    all(forge.follow(id, { signal })),
    all(forge.approvals(id, { signal })),
  ];
  for (const result of await Promise.allSettled(waits))
    expect(result).toEqual({ status: 'rejected', reason: signal.reason });
  expect((await forge.get(id)).endedAt).toBeNull();

  expect(await forge.cancel(id)).toMatchObject({ status: 'cancelled' });
  await expect(forge.output(id)).rejects.toMatchObject({
    code: 'RUN_NOT_SUCCEEDED',
    details: { runId: id, status: 'cancelled', errorCode: 'cancelled' },
  });
  await expect(forge.signal(id, 'paid')).rejects.toMatchObject({ code: 'GONE' });
  expect(await forge.graphql('query ($id: ID!) { run(id: $id) { name } }', { id })).toEqual({
    run: { name: 'main' },
  });
});

it('starts a draft, with labels', async () => {
  const s = await world.scene();
  const steps = (total: string) => [{ id: 'sum', set: { total } }];
  await s.define([{ steps: steps('1') }]);
  const forge = await lossy(s.key);
  const text = JSON.stringify({ kind: 'workflow', name: 'main', steps: steps('2') });
  const save =
    'mutation ($files: [FileInput!]!) { applyDefinitions(files: $files, draft: true) { __typename } }';
  await s.gql(save, { files: [{ path: 'main.json', text }] });
  const run = await forge.start('main', { draft: true, labels: { order: '1001' } });
  expect(run).toMatchObject({ ofDraft: true, labels: { order: '1001' } });
  expect(await forge.output(run.id)).toEqual({ total: 2 });
});

it("counts a vote once, never approves another's edit unseen, and tells a latecomer who decided", async () => {
  const s = await world.scene({ tools: { pay: (args) => args } });
  const people = [await s.person('admin', 'ann'), await s.person('admin', 'bob')];
  const [ann, bob] = [await lossy(people[0]!.key), await lossy(people[1]!.key)];
  const approval = { approvers: ['admin'], quorum: 2 };
  const id = await s.begin({ steps: [{ id: 'pay', tool: 'billing/pay', args: { amount: 50 }, approval }] });

  const asked = bob.approvals(id);
  const first = (await asked.next()).value!;
  expect(await ann.decide(first.id, 'approve', { args: { amount: 20 } })).toMatchObject({
    status: 'pending',
    votes: [{ name: people[0]!.name }],
  });
  await expect(bob.decide(first, 'approve')).rejects.toMatchObject({ code: 'CONFLICT' });
  const edited = (await asked.next()).value!;
  expect(edited).toMatchObject({ id: first.id, args: { amount: 20 } });
  expect(await bob.decide(edited, 'approve')).toMatchObject({ status: 'approved' });
  await expect(ann.decide(edited, 'reject')).rejects.toMatchObject({
    code: 'ALREADY_DECIDED',
    details: { decidedBy: people[1]!.name },
  });
  expect(await all(asked)).toEqual([]);
  expect(s.received('pay')).toEqual([{ amount: 20 }]);
});
