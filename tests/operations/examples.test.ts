import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import { ROOT } from '../support/build';
import { type HttpServer, startHttpServer } from '../support/http-server';
import type { SceneOptions } from '../support/scene';
import { until } from '../support/until';
import { gate, useWorld } from '../support/world';

const env: Record<string, string> = { FORGE_OUTBOUND_ALLOW: '127.0.0.1' };
let searxng: HttpServer;
let found: object[] = [];

beforeAll(async () => {
  // Not on the list above, as the operator's own search service need not be.
  searxng = await startHttpServer(() => ({ body: { results: found } }), '127.0.0.2');
  env.FORGE_SEARXNG_URL = searxng.url;
});
afterAll(() => searxng.close());
const world = useWorld({ env });

/** A workspace with the example as it ships, but for the scene's model. */
async function example(
  name: string,
  options: SceneOptions & { edit?: [string, string]; secretHost?: string } = {},
) {
  const s = await world.scene(options);
  if (options.secretHost) await s.secret('OPS_API_TOKEN', 'ops-token-value', { hosts: [options.secretHost] });
  const text = readFileSync(join(ROOT, 'examples', `${name}.yaml`), 'utf8');
  await s.define([parse(options.edit ? text.replace(...options.edit) : text)]);
  return { s, start: (vars: object, input?: unknown) => s.start({ name, vars, input }) };
}

test('alert triage restarts only once approved, and tells the chat either way', async () => {
  const [ops, chat] = [await world.api(() => ({ status: 202 })), await world.api(() => ({ body: 'ok' }))];
  const { s, start } = await example('alert-triage', {
    secretHost: ops.host,
    model: ({ prompt }) => {
      const action = prompt.includes('MemoryLeak') ? 'restart' : 'notify';
      return JSON.stringify({
        service: 'checkout',
        summary: 'It is "unwell".',
        severity: 'critical',
        action,
      });
    },
  });
  const fire = (alertname: string) => {
    const labels = { alertname, service: 'checkout' };
    const alerts = [{ status: 'firing', labels, annotations: {}, startsAt: '2026-01-01T00:00:00Z' }];
    const body = { version: '4', status: 'firing', receiver: 'forge', commonLabels: labels, alerts };
    return start({ opsApi: ops.url, chatWebhook: chat.url }, JSON.stringify(body));
  };

  const approved = await fire('MemoryLeak');
  await s.pending(approved);
  expect([ops.requests, chat.requests]).toEqual([[], []]);
  await s.decideNext(approved);
  const run = await s.ended(approved);
  expect(run.status).toBe('succeeded');
  expect(JSON.stringify(run)).not.toContain('ops-token-value');

  const rejected = await fire('MemoryLeak');
  await s.decideNext(rejected, 'reject', { comment: 'A deploy is under way' });
  await s.ended(rejected);
  const noted = await fire('DiskFilling');
  await s.ended(noted);

  expect(ops.requests).toMatchObject([
    {
      method: 'POST',
      path: '/services/checkout/restart',
      headers: { authorization: 'Bearer ops-token-value' },
    },
  ]);
  const link = (id: string) => `${world.stack.url}/runs/${id}`;
  expect(chat.requests.map(({ json }) => json.text)).toEqual([
    `Restarted checkout. It is "unwell". ${link(approved)}`,
    expect.stringMatching(`^Did not restart checkout.*A deploy is under way.* ${link(rejected)}$`),
    `checkout (critical): It is "unwell". ${link(noted)}`,
  ]);
});

describe('the nightly report', () => {
  const ids = Array.from({ length: 200 }, (_, index) => index + 1);

  async function billing() {
    const state = { broken: true, open: 0, most: 0, answered: [] as number[] };
    const tenAtOnce = gate();
    const api = await world.api(async ({ path }) => {
      if (path === '/customers') return { body: { customers: ids.map((id) => ({ id })) } };
      const id = Number(path.split('/')[2]);
      state.most = Math.max(state.most, ++state.open);
      if (state.open === 10) tenAtOnce.open();
      await tenAtOnce;
      state.open--;
      if (id === 137 && state.broken) return { status: 500, body: 'No ledger' };
      state.answered.push(id);
      return { body: { amount: id } };
    });
    return { api, state };
  }

  test('goes on when number 137 fails, ten at a time, and saves the total', async () => {
    const { api, state } = await billing();
    const { s, start } = await example('nightly-report');
    const run = await s.ended(await start({ billingApi: api.url }));
    expect(run).toMatchObject({ status: 'succeeded', files: [{ name: 'summary.md' }] });
    expect([state.most, api.requests.length]).toEqual([10, 201]);
    expect(await (await s.download(run.files[0])).text()).toMatch(
      /Customers: 200\n- Total: 19963\n.*: \[137\]\n$/,
    );
  });

  test('with onItemError: fail, a retry redoes only what did not succeed', async () => {
    const { api, state } = await billing();
    const { s, start } = await example('nightly-report', {
      edit: ['onItemError: continue', 'onItemError: fail'],
    });
    const failed = await s.ended(await start({ billingApi: api.url }));
    expect(failed).toMatchObject({
      status: 'failed',
      error: { message: expect.stringContaining('500: No ledger') },
    });

    state.broken = false;
    const run = await s.ended(await s.retry(failed.id));
    expect(await (await s.download(run.files[0])).text()).toContain('Total: 20100\n');
    expect(state.answered.toSorted((a, b) => a - b)).toEqual(ids);
    expect(api.requests).toHaveLength(202);
  });
});

test('the research assistant searches, reads, saves its findings and draws a chart', async () => {
  const site = await world.api(() => ({
    headers: { 'content-type': 'text/html' },
    body: '<h1>Solar</h1><p>Spain: 45',
  }));
  found = [{ title: 'Solar', url: `${site.url}/solar`, content: 'By country' }];
  const { s, start } = await example('research-assistant', {
    model: ({ prompt, toolResults: [result] }) => {
      if (prompt.startsWith('Research'))
        return result ?? { toolCalls: [{ name: 'web/fetch', args: { url: /http:[^"]+/.exec(prompt)![0] } }] };
      const [, country, twh] = /(\w+): (\d+)/.exec(prompt)!;
      const encoding = { x: { field: 'country' }, y: { field: 'twh', type: 'quantitative' } };
      const spec = { data: { values: [{ country, twh: Number(twh) }] }, mark: 'bar', encoding };
      return result ? 'Spain leads.' : { toolCalls: [{ name: 'chart/render', args: { spec } }] };
    },
  });
  const run = await s.ended(await start({ topic: 'solar power' }));
  expect(run).toMatchObject({
    output: 'Spain leads.',
    files: [{ name: 'findings.md' }, { name: 'chart.svg', mediaType: 'image/svg+xml' }],
  });
  expect(searxng.requests.map(({ query }) => query.get('q'))).toEqual(['solar power']);
  expect(await Promise.all(run.files.map(async (file: any) => (await s.download(file)).text()))).toEqual([
    '# Solar\n\nSpain: 45',
    expect.stringContaining('country: Spain; twh: 45'),
  ]);
});

describe('vendor onboarding', () => {
  const callBack = async (url: string) => {
    const body = JSON.stringify({ passed: true, rating: 'A' });
    expect((await fetch(url, { method: 'POST', body })).status).toBe(202);
  };

  async function onboarding(beforeReply?: (callbackUrl: string) => Promise<void>) {
    const api = await world.api(async ({ path, json }) => {
      if (path === '/checks') await beforeReply?.(json.callbackUrl);
      return { body: { id: 7 } };
    });
    const { s, start } = await example('vendor-onboarding');
    const id = await start({ vendor: 'Acme', vendorApi: api.url });
    return {
      waiting: () => until(async () => (await s.read(id)).waitingFor[0]?.event === 'checked'),
      callBack: () => callBack(api.requests[0]!.json.callbackUrl),
      async finish(limit: number) {
        await s.decideNext(id, 'approve', { values: { limit } });
        expect(await s.ended(id)).toMatchObject({
          status: 'succeeded',
          path: ['request', 'check', 'credit', 'create'],
        });
        expect(api.requests.map(({ path }) => path)).toEqual(['/checks', '/vendors']);
        expect(api.requests[1]!.json).toEqual({
          name: 'Acme',
          rating: 'A',
          creditLimit: limit,
          terms: 'net30',
        });
      },
    };
  }

  test("takes a callback that comes before the request's own reply", async () => {
    await (await onboarding(callBack)).finish(100);
  });

  test('waits across a full restart, and keeps a callback that comes while every worker is down', async () => {
    const { stack } = world;
    const [during, after] = [await onboarding(), await onboarding()];
    await Promise.all([during.waiting(), after.waiting()]);

    await Promise.all([...stack.apis, ...stack.workers].map((process) => process.kill('SIGKILL')));
    await stack.startApi();
    expect(stack.workers).toEqual([]);
    await during.callBack();
    await stack.startWorker();
    await after.callBack();
    await Promise.all([during.finish(5000), after.finish(250)]);
  });
});

test('the reminder waits for its time in the zone of the customer, and is sent once by the next worker', async () => {
  const sentAt = new Map<string, number>();
  const sms = await world.api(({ json }) => (sentAt.set(json.to, Date.now()), { status: 202 }));
  const { s, start } = await example('reminder', { secretHost: sms.host });
  const customer = { phone: '+81300000000', timezone: 'Asia/Tokyo' };
  const year = new Date().getUTCFullYear() + 2;
  const distant = await start({ sms: sms.url }, { ...customer, date: `${year}-01-01` });
  expect((await s.waiting(distant)).waitingFor).toMatchObject([{ until: `${year - 1}-12-30T00:00:00.000Z` }]);
  const over = await s.ended(await start({ sms: sms.url }, { ...customer, date: '2020-01-01' }));
  expect(over.path).toEqual(['day']);

  // Only a kill before the reminder is due is sure not to cut its request, so a slow machine gets another, later one.
  async function killWhileWaiting(leadMs: number): Promise<{ id: string; due: Date; phone: string }> {
    const [due, phone] = [new Date(Date.now() + leadMs), `+813${leadMs}`];
    // Tokyo is nine hours ahead all year.
    const [date, at] = new Date(due.getTime() + (48 + 9) * 3600_000).toISOString().split(/[TZ]/);
    const id = await start({ sms: sms.url, at }, { ...customer, phone, date });
    await until(async () => (await s.read(id)).path.includes('pause'));
    await Promise.all(world.stack.workers.map((worker) => worker.kill('SIGKILL')));
    const wasInTime = Date.now() < due.getTime();
    await world.stack.startWorker();
    return wasInTime ? { id, due, phone } : killWhileWaiting(leadMs * 3);
  }
  const { id, due, phone } = await killWhileWaiting(5000);

  const run = await s.ended(id);
  expect(run).toMatchObject({ status: 'succeeded', path: ['day', 'time', 'pause', 'remind'] });
  expect(run.visits[2].input).toEqual({ until: due.toISOString() });
  expect(sms.requests.map(({ json }) => json).filter(({ to }) => to === phone)).toEqual([
    { to: phone, text: expect.stringMatching(/^See you on \w+day /) },
  ]);
  expect(sentAt.get(phone)).toBeGreaterThanOrEqual(due.getTime());
  expect(await s.status(distant)).toBe('waiting');
});

test('the expense check drops a duplicate, and asks only about what is over its limit', async () => {
  const s = await world.scene();
  const text = readFileSync(join(ROOT, 'examples/expense-check.yaml'), 'utf8');
  await s.define(parseAllDocuments(text).map((document) => document.toJS()));
  const id = await s.start({ name: 'expense-check' });
  expect(await s.decideNext(id, 'approve')).toMatchObject({
    summary: 'Allow $240 for a hotel? The limit is $180.',
  });
  expect(await s.ended(id)).toMatchObject({ status: 'succeeded', output: { receipts: 2, total: 263.5 } });
});
