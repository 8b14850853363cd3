import { gzipSync } from 'node:zlib';
import { parseJson } from '@forge/domain';
import { freePort } from '@forge/host';
import type { HttpHandler } from '../support/http-server';
import { until } from '../support/until';
import { useWorld } from '../support/world';
import { configs } from './configs';

// 127.0.0.2 is loopback too, and stands for a private host that the operator has not allowed.
const world = useWorld({ env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });
const it = test.concurrent;

async function calling(handle: HttpHandler) {
  const [s, api] = await Promise.all([world.scene(), world.api(handle)]);
  const steps = (http: object, fields: object = {}) => ({
    steps: [{ id: 'call', http: { url: api.url, ...http }, ...fields }],
  });
  return { s, api, steps };
}

const token = { Authorization: { secret: 'TOKEN', prefix: 'Bearer ' } };
const quickly = { retry: { attempts: 3, delay: '10ms' } };

it('sends a filled request and reads the JSON reply', async () => {
  const { s, api, steps } = await calling(() => ({
    status: 201,
    headers: { 'content-type': 'application/json', 'content-encoding': 'gzip' },
    body: gzipSync('{"id": 12345678901234567890, "name": "é"}'),
  }));
  const x = 'a/b?c=d&e "f"\r\nX-Injected: 1';
  const request = {
    method: 'put',
    url: `${api.url}/items/{{input}}`,
    query: { q: '{{input}}', n: 2 },
    headers: { 'X-Note': '{{input}}' },
    body: { x: '{{input}}' },
  };
  const run = await s.run(steps(request), { input: x });
  expect(run.output).toEqual({ status: 201, body: { id: Number('12345678901234567890'), name: 'é' } });
  const [{ method, path, query, headers, json }] = api.requests as [any];
  expect([method, path, [...query], json]).toEqual([
    'PUT',
    `/items/${encodeURIComponent(x)}`,
    [
      ['q', x],
      ['n', '2'],
    ],
    { x },
  ]);
  expect(headers).toMatchObject({
    'x-note': 'a/b?c=d&e "f"%0D%0AX-Injected: 1',
    'content-type': 'application/json',
  });
  expect(headers['x-injected']).toBeUndefined();
});

it('counts the statuses that it accepts as success, and gives the headers that it asks for', async () => {
  const { s, steps } = await calling(({ query }) => ({
    status: Number(query.get('want[status]')),
    headers: { ETag: '"v1"', Link: '</next?page=2>; rel="next"', 'X-Other': 'no' },
    body: { found: false },
  }));
  const request = {
    query: { want: { status: '{{item}}' } },
    accept: [404, 503],
    responseHeaders: ['ETag', 'link'],
  };
  const run = await s.run(steps(request, { each: [404, 503, 410], onItemError: 'continue' }));
  expect(run.output.map(({ status }: any) => status)).toEqual(['succeeded', 'succeeded', 'failed']);
  expect(run.output[0].output).toEqual({
    status: 404,
    body: { found: false },
    headers: { etag: '"v1"', link: '</next?page=2>; rel="next"' },
    links: { next: expect.stringMatching(/^http:\/\/127.*\/next\?page=2$/) },
  });
});

it('reads text in its charset, and keeps a binary reply as a file', async () => {
  const pdf = Buffer.from([0x25, 0xff, 0x00, 0xfe]);
  const { s, api, steps } = await calling(({ path }) =>
    path === '/'
      ? { headers: { 'content-type': 'text/plain; charset=iso-8859-1' }, body: Buffer.from([0xe9]) }
      : { headers: { 'content-type': 'application/pdf' }, body: pdf },
  );
  expect((await s.run(steps({}))).output).toEqual({ status: 200, body: 'é' });
  const run = await s.run(steps({ url: `${api.url}/invoices/7` }));
  const body = { file: expect.any(String), name: '7.pdf', mediaType: 'application/pdf', size: 4 };
  expect(run.output).toEqual({ status: 200, body, files: ['7.pdf'], attachments: [body] });
  expect(Buffer.from(await (await s.download(run.files[0])).arrayBuffer())).toEqual(pdf);
});

describe('failing statuses', () => {
  it('fail the step with the status and the start of the body', async () => {
    const { s, api, steps } = await calling(() => ({
      status: 500,
      body: `Out of stock. ${'x'.repeat(9000)}`,
    }));
    const { error } = await s.run(steps({ body: {} }));
    expect(error.message).toMatch(
      new RegExp(`^Step call: POST ${api.url}/: It answered 500: Out of stock. x{400,500}…$`),
    );
    expect([error.code, api.requests.length]).toEqual(['http_error', 1]);
  });

  it.each([
    [400, 0],
    [500, 1],
  ])('leave a POST that got %i among the side effects %i times', async (status, count) => {
    const { s, steps } = await calling(() => ({ status }));
    const { id } = await s.run(steps({ body: {} }));
    expect(
      (await s.gql(`{ retryPlan(id: "${id}") { sideEffects { tool } } }`)).retryPlan.sideEffects,
    ).toHaveLength(count);
    if (count > 0) await expect(s.retry(id)).rejects.toMatchObject({ code: 'CONFIRMATION_REQUIRED' });
  });

  it.each([
    [503, { approval: true }],
    [503, {}],
    [502, {}],
    [504, quickly],
    [524, quickly],
    [500, quickly],
    [500, { ...quickly, approval: true }],
  ])('send a POST that got %i once and then ask, with %j', async (status, fields) => {
    const replies = [{ status }, { body: 'done' }];
    const { s, api, steps } = await calling(() => replies.shift());
    const id = await s.begin(steps({ body: {} }, fields));
    if ('approval' in fields) await s.decideNext(id);
    const [question] = await s.pending(id);
    expect(question).toMatchObject({
      kind: 'unknownOutcome',
      message: expect.stringContaining(`answered ${status}`),
    });
    expect(api.requests).toHaveLength(1);
    await s.decide(question.id, 'approve');
    expect([(await s.ended(id)).output.body, api.requests.length]).toEqual(['done', 2]);
  });

  it('end the retries of a POST that got 500 when a person says no', async () => {
    const { s, api, steps } = await calling(() => ({ status: 500 }));
    const id = await s.begin(steps({ body: {} }, quickly));
    await s.decideNext(id, 'reject');
    expect([(await s.ended(id)).error.code, api.requests.length]).toEqual(['unknown_outcome', 1]);
  });

  it('keep a POST in doubt although its second send was refused', async () => {
    const replies = [{ status: 504 }, { status: 409 }];
    const { s, steps } = await calling(() => replies.shift());
    const id = await s.begin(steps({ body: {} }));
    await s.decideNext(id);
    expect((await s.ended(id)).error.code).toBe('http_error');
    await expect(s.retry(id)).rejects.toMatchObject({ code: 'CONFIRMATION_REQUIRED' });
  });

  it.each([[{}], [{ body: {}, repeatable: true }]])('are retried unasked for %j', async (http) => {
    const replies = [{ status: 500 }, { status: 502 }, { status: 503 }, { body: 'done' }];
    const { s, steps } = await calling(() => replies.shift());
    expect((await s.run(steps(http, { retry: { attempts: 4, delay: '10ms' } }))).output.body).toBe('done');
  });

  it('wait out Retry-After on a 429 and a 503, under one approval and one key', async () => {
    const times: number[] = [];
    const replies = [
      { status: 429, headers: { 'retry-after': '2' } },
      { status: 503, headers: { 'retry-after': '0' } },
      { body: 'done' },
    ];
    const { s, api, steps } = await calling(() => (times.push(Date.now()), replies.shift() ?? {}));
    const id = await s.begin(steps({ body: { n: 1 } }, { ...quickly, approval: true }));
    expect((await s.decideNext(id)).previews).toMatchObject([{ http: { method: 'POST', body: '{"n":1}' } }]);
    expect((await s.ended(id)).output.body).toBe('done');
    expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(1900);

    await s.run(steps({ body: { n: 1 } }, { each: [1, 2] }));
    const keys = api.requests.map(({ headers }) => headers['idempotency-key']);
    expect([new Set(keys.slice(0, 3)).size, new Set(keys).size]).toEqual([1, 3]);
  });

  it('keep their key through the `retry` of a block or a `call` step, but not of the run', async () => {
    const { s, api, steps } = await calling(() => ({ status: 409 }));
    const post = (id: string) => steps({ body: id, repeatable: true }, { id }).steps;
    const parallel = { a: [{ id: 'one', steps: post('a') }], b: [{ id: 'two', steps: post('b') }] };
    await s.define([{ name: 'helper', steps: post('c') }]);
    const sends = () => {
      const keys = api.requests.splice(0).map(({ headers }) => headers['idempotency-key']);
      return { count: keys.length, keys: [...new Set(keys)] };
    };
    await s.run({ steps: [{ id: 'called', call: 'helper', ...quickly }] });
    expect(sends()).toEqual({ count: 3, keys: [expect.any(String)] });

    const race = await s.run({ steps: [{ id: 'race', first: true, parallel, ...quickly }] });
    const first = sends();
    expect([first.count, first.keys.length]).toEqual([6, 2]);
    await s.ended(await s.retry(race.id));
    expect(new Set([...first.keys, ...sends().keys]).size).toBe(4);
  });
});

describe('a request with no answer', () => {
  const dropsFirst = (): HttpHandler => {
    let count = 0;
    return (_, response) => (++count === 1 ? void response.socket?.destroy() : { body: 'done' });
  };

  it.each([[{}], [{ body: 'x', repeatable: true }]])(
    'is sent again if it is repeatable: %j',
    async (http) => {
      const { s, steps } = await calling(dropsFirst());
      expect((await s.run(steps(http, quickly))).output.body).toBe('done');
    },
  );

  it('asks if it is a POST, and is then sent with the same key', async () => {
    const { s, api, steps } = await calling(dropsFirst());
    const id = await s.begin(steps({ body: 'x' }, quickly));
    const [question] = await s.pending(id);
    expect([question.kind, question.previews[0].http.body, api.requests.length]).toEqual([
      'unknownOutcome',
      'x',
      1,
    ]);
    await s.decide(question.id, 'approve');
    expect((await s.ended(id)).output.body).toBe('done');
    expect(api.requests[1]!.headers['idempotency-key']).toBe(api.requests[0]!.headers['idempotency-key']);
  });

  it.each([503, 404])('asks if a POST was redirected before a %i', async (status) => {
    const { s, api, steps } = await calling(({ method }) =>
      method === 'POST' ? { status: 303, headers: { location: '/receipt' } } : { status },
    );
    const [question] = await s.pending(await s.begin(steps({ body: 'x' })));
    expect([question.kind, api.requests.map(({ method }) => method)]).toEqual([
      'unknownOutcome',
      ['POST', 'GET'],
    ]);
  });

  it('is retried freely if it never connected', async () => {
    const { s, steps } = await calling(() => ({}));
    const run = await s.run(steps({ url: `http://127.0.0.1:${await freePort()}`, body: 'x' }, quickly));
    expect(run.error.message).toMatch(/Could not connect .*\(attempt 3\)$/);
  });

  it("is cut off at the step's time-out", async () => {
    let closed = false;
    const { s, steps } = await calling(
      (_, response) => void response.on('close', () => (closed = true)).write('a start'),
    );
    expect((await s.run(steps({}, { timeout: '4s' }))).error.code).toBe('timeout');
    await until(() => closed);
  });
});

it('refuses a reply that unpacks past the limit, and a redirect loop', async () => {
  const bomb = gzipSync(Buffer.alloc(40 * 2 ** 20));
  const { s, api, steps } = await calling(({ path }) =>
    path === '/loop'
      ? { status: 302, headers: { location: '/loop' } }
      : { headers: { 'content-encoding': 'gzip' }, body: bomb },
  );
  expect((await s.run(steps({}))).error.message).toContain('larger than the limit of 16 MB');
  expect((await s.run(steps({ url: `${api.url}/loop` }))).error.message).toContain(
    'redirected more than 5 times',
  );
});

it('reaches no private address that is not allowed, however it is spelt or reached', async () => {
  const inside = await world.api(() => ({ body: 'inside' }), '127.0.0.2');
  const { s, api } = await calling(() => ({ status: 302, headers: { location: inside.url } }));
  const { port } = new URL(inside.url);
  const each = [inside.url, `http://2130706434:${port}`, `http://[::ffff:127.0.0.2]:${port}`, api.url];
  const { output } = await s.run({ steps: [{ id: 'all', each, onItemError: 'continue', http: '{{item}}' }] });
  expect(output.map(({ error }: any) => error)).toEqual(
    each.map(() => expect.stringContaining('FORGE_OUTBOUND_ALLOW')),
  );
  expect(inside.requests).toEqual([]);
});

describe('a secret', () => {
  const value = 'sk-1234/5678+x';

  it('reaches its host, and is shown nowhere even when echoed', async () => {
    const { s, api, steps } = await calling(({ headers, url }) => ({
      status: api.requests.length === 1 ? 200 : 401,
      body: { saw: [headers.authorization, url] },
    }));
    await s.secret('TOKEN', value, { hosts: [api.host] });
    const definition = steps({ headers: token, query: { key: { secret: 'TOKEN' } } }, { approval: true });
    const runs = [];
    for (let count = 0; count < 2; count++) {
      const id = await s.begin(definition);
      runs.push(await s.decideNext(id), await s.ended(id));
    }
    expect([api.requests[0]!.headers.authorization, api.requests[0]!.query.get('key')]).toEqual([
      `Bearer ${value}`,
      value,
    ]);
    expect(runs[1].output.body.saw).toEqual(['Bearer [redacted]', '/?key=[redacted]']);
    expect(runs[3].error.message).toContain('401');
    expect(JSON.stringify(runs) + world.stack.logs()).not.toContain('sk-1234');
  });

  it('follows a redirect only to its hosts', async () => {
    const other = await world.api(() => ({ body: 'elsewhere' }));
    const { s, api, steps } = await calling(({ path }) => ({
      status: 307,
      headers: { location: path === '/' ? '/moved' : other.url },
    }));
    await s.secret('TOKEN', value, { hosts: [api.host] });
    expect((await s.run(steps({ headers: { ...token, 'X-Key': 'typed' }, body: 'x' }))).output.body).toBe(
      'elsewhere',
    );
    const seen = [...api.requests, ...other.requests].map(({ headers, body }) => [
      headers.authorization,
      headers['x-key'],
      body,
    ]);
    expect(seen).toEqual([
      [`Bearer ${value}`, 'typed', 'x'],
      [`Bearer ${value}`, 'typed', 'x'],
      [undefined, undefined, 'x'],
    ]);
  });

  it('in a query is taken out of a redirect to another host', async () => {
    const other = await world.api(() => ({ body: 'elsewhere' }));
    const { s, api, steps } = await calling(({ url }) => ({
      status: 301,
      headers: { location: other.url + url },
    }));
    await s.secret('TOKEN', value, { hosts: [api.host] });
    await s.run(steps({ query: { key: { secret: 'TOKEN' }, page: 2 } }));
    expect(other.requests.map(({ url }) => url)).toEqual(['/?page=2']);
  });

  it.each([
    ['another host', { hosts: ['api.example'] }, 'owner', 'may be sent only to api.example'],
    ['no host', {}, 'owner', 'lists no hosts'],
    ['trusted runs', { hosts: ['127.0.0.1'] }, 'builder', 'not allowed in untrusted runs'],
  ] as const)('that is bound to %s is not sent', async (_, fields, author, message) => {
    const { s, api, steps } = await calling(() => ({}));
    await s.secret('TOKEN', value, fields);
    await s.define([steps({ headers: token })], (await s.person(author)).key);
    expect((await s.ended(await s.start())).error.message).toContain(message);
    expect(api.requests).toEqual([]);
  });
});

describe('a value arrives as it left', () => {
  const ORDER = '{"id":9007199254740993,"rate":0.12345678901234567891}';
  const asJson = { 'content-type': 'application/json' };
  const post = async (url: string, body: string, key = '') =>
    (
      await fetch(url, { method: 'POST', body, headers: { ...asJson, authorization: `Bearer ${key}` } })
    ).text();

  it('with every digit, through GraphQL, a reply, a tool, an event, an approval and the command line', async () => {
    const look = () => ({ content: [], structuredContent: parseJson(ORDER) });
    const s = await world.scene({ tools: { look, release: () => '1.10' } });
    const api = await world.api(() => ({ headers: asJson, body: ORDER }));
    const body = [
      '{{order}}',
      '{{steps.get.body}}',
      '{{steps.look}}',
      '{{steps.event}}',
      '{{steps.copy.order}}',
    ];
    await s.define([
      {
        variables: { order: { type: 'json' } },
        steps: [
          { id: 'get', http: api.url },
          { id: 'look', tool: 'billing/look' },
          { id: 'release', tool: 'billing/release' },
          { id: 'event', wait: { event: 'paid' } },
          { id: 'copy', set: { order: '{"id": input.id, "rate": input.rate}' } },
          { id: 'send', http: { url: api.url, query: { v: '{{steps.release}}' }, body }, approval: true },
        ],
      },
    ]);
    const graphql = (query: string, variables = '{}') =>
      post(
        `${world.stack.url}/graphql`,
        `{"query":${JSON.stringify(query)},"variables":${variables}}`,
        s.key,
      );
    const start = `mutation ($vars: JSON) { startRun(name: "main", vars: $vars, input: ${ORDER.replaceAll('"', '')}) { id } }`;
    const { id } = JSON.parse(await graphql(start, `{"vars":{"order":${ORDER}}}`)).data.startRun;
    const cli = (...args: string[]) => world.stack.cli(args, { env: { FORGE_API_KEY: s.key } });
    await cli('runs', 'signal', id, 'paid', '--data', ORDER);
    await s.decideNext(id);
    expect((await s.ended(id)).status).toBe('succeeded');
    expect(api.requests[1]).toMatchObject({ url: '/?v=1.10', body: `[${Array(5).fill(ORDER).join()}]` });
    expect(await graphql(`{ run(id: "${id}") { output } }`)).toContain(`"body":${ORDER}`);
    expect((await cli('runs', 'get', id, '--json')).stdout).toMatch(/"id": ?9007199254740993,/);
  });

  it("as the number or the text that a tool's schema asks for", async () => {
    const inputSchema = { properties: { amount: { type: 'number' }, id: { type: 'string' } } };
    const s = await world.scene({
      tools: { price: () => '12.50', look: () => ORDER, pay: { handler: () => 'paid', inputSchema } },
    });
    await s.run({
      steps: [
        { id: 'price', tool: 'billing/price', stop: { if: 'output > 100' } },
        { id: 'look', tool: 'billing/look' },
        { id: 'pay', tool: 'billing/pay', args: { amount: '{{steps.price}}', id: '{{steps.look.id}}' } },
      ],
    });
    expect(s.received('pay')).toEqual([{ amount: 12.5, id: '9007199254740993' }]);
  });

  it("from an event's sender, or is refused", async () => {
    const { s, api } = await calling(() => ({}));
    const each = (id: string) => ({ id, wait: { event: id } });
    const id = await s.begin({
      steps: [
        { id: 'tell', http: { url: api.url, body: ['{{events.a.url}}', '{{events.b.url}}'] } },
        ...['a', 'b'].map(each),
        { id: 'send', http: { url: api.url, body: ['{{steps.a}}', '{{steps.b}}'] } },
      ],
    });
    const [a, b] = await until(() => api.requests[0]?.json);
    const form = (type: string) =>
      fetch(b, {
        method: 'POST',
        body: 'n=M%FCller+%26',
        headers: { 'content-type': `application/x-www-form-urlencoded${type}` },
      });
    await post(a, ORDER);
    expect(await (await form('')).text()).toContain('it is not UTF-8 text');
    await form('; charset=iso-8859-1');
    await s.ended(id);
    expect(api.requests[1]!.body).toBe(`[${ORDER},{"n":"Müller &"}]`);
  });

  it('as text in the declared charset, or else as its bytes', async () => {
    const body = Buffer.from('name\nMüller', 'latin1');
    const { s, api, steps } = await calling(({ query }) => ({
      headers: { 'content-type': query.get('type')! },
      body,
    }));
    const get = (type: string) => s.run(steps({ url: `${api.url}/people.csv`, query: { type } }));
    expect((await get('text/csv; charset=iso-8859-1')).output.body).toBe('name\nMüller');
    const { output, files } = await get('text/csv');
    expect(output).toMatchObject({
      body: { mediaType: 'text/csv', size: body.length },
      files: [expect.anything()],
    });
    expect(Buffer.from(await (await s.download(files[0])).arrayBuffer())).toEqual(body);
  });
});

describe('a secret in a body or as the address', () => {
  const key = 'sk-"1234"&5678';

  it('is sent as its value, and shown only by name', async () => {
    const { s, api, steps } = await calling(({ url, body }) => ({ body: { url, body } }));
    await s.secret('KEY', key, { hosts: [api.host] });
    await s.secret('HOOK', `${api.url}/services/T0/hushhushhushhush?a=1`, { hosts: [api.host] });
    const request = {
      url: { secret: 'HOOK' },
      query: { b: 2 },
      body: { auth: [{ secret: 'KEY' }], said: '{{input}}' },
    };
    const id = await s.begin(steps(request, { approval: true }), { input: { secret: 'KEY' } });
    const shown = JSON.stringify([await s.decideNext(id), await s.ended(id)]);
    expect(api.requests).toMatchObject([
      { url: '/services/T0/hushhushhushhush?a=1&b=2', json: { auth: [key], said: { secret: 'KEY' } } },
    ]);
    expect(shown).toContain('secret:HOOK?b=2');
    expect(shown).not.toMatch(/hushhush|1234.{0,9}&5678/);
  });

  it('goes only to its hosts, redirects included', async () => {
    const other = await world.api(() => ({}));
    const { s, api, steps } = await calling(() => ({ status: 307, headers: { location: other.url } }));
    await s.secret('KEY', key, { hosts: [api.host] });
    await s.secret('HOOK', other.url, { hosts: [api.host] });
    const body = { key: { secret: 'KEY' } };
    expect((await s.run(steps({ body }))).error.message).toContain('the secret KEY in its body may not go');
    for (const request of [{ url: other.url, body }, { url: { secret: 'HOOK' } }])
      expect((await s.run(steps(request))).error.message).toContain(`may be sent only to ${api.host}`);
    expect(other.requests).toEqual([]);
  });
});

describe('configs', () => configs(world));
