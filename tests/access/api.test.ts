import { once } from 'node:events';
import { LIMITS } from '@forge/domain';
import { freePort } from '@forge/host';
import { Client } from 'pg';
import { WebSocket } from 'ws';
import { apply, workflow } from '../definitions/helpers';
import { startBackground } from '../support/background';
import { distPath } from '../support/build';
import { query } from '../support/database';
import { serviceAddresses } from '../support/services';
import { type Stack, startStack } from '../support/stack';
import { until } from '../support/until';
import { firstEvent } from '../support/websocket';

let stack: Stack;
beforeAll(async () => (stack = await startStack({ workers: 0 })));
afterAll(() => stack?.stop());

const times = (count: number, text: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => text(index)).join(' ');
const isUp = (url: string) =>
  fetch(`${url}/healthz`).then(
    ({ ok }) => ok,
    () => false,
  );

describe.each([
  ['HTTP', (query: string, variables?: object) => stack.gql(query, variables)],
  [
    'the websocket',
    (query: string, variables?: object) =>
      firstEvent(query, variables, { url: stack.url, key: stack.operatorKey }),
  ],
])('over %s', (_, send) => {
  const page =
    'definitions(first: $first) { nodes { id name kind title yaml document author { id name email } } }';
  const doubling = times(40, (n) => `fragment F${n} on Query { ...F${n + 1} ... on Query { ...F${n + 1} } }`);

  test.each([
    ['a syntax error', '{ viewer', 'BAD_INPUT', /Syntax Error/],
    ['an unknown field', '{ viewr { isOperator } }', 'BAD_INPUT', /Did you mean "viewer"/],
    [
      'a missing variable',
      'query ($name: String!) { definition(name: $name) { id } }',
      'BAD_INPUT',
      /\$name/,
    ],
    ['a page that is too large', '{ members(first: 201) { nodes { id } } }', 'BAD_INPUT', /200/],
    ['a made-up cursor', '{ members(after: "x") { nodes { id } } }', 'BAD_INPUT', /not a cursor/],
    ['a made-up date', '{ auditLog(since: "soon") { nodes { id } } }', 'BAD_INPUT', /since/],
    ['a refusal by a use case', '{ definition(name: "absent") { id } }', 'NOT_FOUND', /absent/],
    [
      'a costly query',
      `query ($first: Int = 200) { ${times(25, (n) => `a${n}: ${page}`)} }`,
      'TOO_LARGE',
      /costs/,
    ],
    ['many aliases', `{ ${times(200, (n) => `a${n}: setupRequired`)} }`, 'TOO_LARGE', /costs/],
    ['a long query', `{ ${times(LIMITS.queryTokens, () => 'a')} }`, 'TOO_LARGE', /tokens/],
    [
      'fragments that double',
      `{ ...F0 } ${doubling} fragment F40 on Query { setupRequired }`,
      'TOO_LARGE',
      /fragments/,
    ],
  ])('%s gets a coded error', async (_name, query, code, message) => {
    await expect(send(query)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  });

  test('an unexpected error is masked', async () => {
    await stack.sql('ALTER TABLE secrets RENAME TO hidden');
    const error = await send('{ secrets { nodes { id } } }').catch((thrown) => thrown);
    await stack.sql('ALTER TABLE hidden RENAME TO secrets');
    expect(error.message).toMatch(/^Something went wrong in Forge/);
    expect(error.extensions).toEqual({ code: 'INTERNAL', details: { errorId: expect.any(String) } });
  });
});

test('a body may be large only after authentication, and never past the limit', async () => {
  const send = (bytes: number, key?: null) =>
    stack.gql('{ setupRequired }', { pad: 'x'.repeat(bytes) }, { key });
  await expect(send(6 * 2 ** 20)).resolves.toEqual({ setupRequired: true });
  await expect(send(LIMITS.requestBytes)).rejects.toMatchObject({
    status: 413,
    code: 'TOO_LARGE',
    message: 'A request may be at most 32 MB.',
  });
  await expect(send(LIMITS.smallRequestBytes, null)).rejects.toMatchObject({
    status: 413,
    code: 'TOO_LARGE',
  });
  const broken = await fetch(`${stack.url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: '{',
  });
  expect([broken.status, await broken.json()]).toMatchObject([
    400,
    { errors: [{ extensions: { code: 'BAD_INPUT' } }] },
  ]);
});

test('the websocket closes on an oversized message', async () => {
  const socket = new WebSocket(`${stack.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  await once(socket, 'open');
  socket.send('x'.repeat(LIMITS.smallRequestBytes + 1));
  expect((await once(socket, 'close'))[0]).toBe(1009);
});

test('a page of definitions takes as many queries as one does', async () => {
  await apply(
    stack,
    Array.from({ length: 30 }, (_, index) => workflow(`listed-${index}`)),
  );
  // A view that counts each statement which reads it.
  await stack.sql(`
    CREATE SEQUENCE reads;
    ALTER TABLE users RENAME TO real_users;
    ALTER TABLE definition_versions RENAME TO real_versions;
    CREATE VIEW users AS SELECT * FROM real_users WHERE (SELECT nextval('reads')) > 0;
    CREATE VIEW definition_versions AS SELECT * FROM real_versions WHERE (SELECT nextval('reads')) > 0`);
  const readsFor = async (first: number) => {
    await stack.sql(`SELECT setval('reads', 1)`);
    await stack.gql(`{ definitions(first: ${first}) { nodes { yaml document author { name } } } }`);
    return (await stack.sql('SELECT last_value::int - 1 AS reads FROM reads'))[0].reads;
  };
  const reads = [await readsFor(1), await readsFor(30)];
  await stack.sql(`
    DROP VIEW users, definition_versions;
    ALTER TABLE real_users RENAME TO users;
    ALTER TABLE real_versions RENAME TO definition_versions`);
  expect(reads).toEqual([3, 3]);
});

test('pages carry a strict policy that works over plain http, and nothing offers a remote page', async () => {
  const { headers } = await fetch(`${stack.url}/healthz`);
  expect(headers.get('content-security-policy')).toMatch(
    /^default-src 'self';script-src 'self';style-src 'self';.*frame-ancestors 'none'$/,
  );
  expect([
    headers.get('x-content-type-options'),
    headers.get('strict-transport-security'),
    headers.get('x-powered-by'),
  ]).toEqual(['nosniff', null, null]);
  const landing = await fetch(`${stack.url}/graphql`, { headers: { accept: 'text/html' } });
  expect(landing.headers.get('content-type')).not.toContain('html');
  expect(await (await fetch(`${stack.url}/schema.json`)).json()).toMatchObject({
    title: 'Forge definitions',
  });
});

test('with Temporal down the API works, and says that it is not ready', async () => {
  const url = `http://127.0.0.1:${await freePort()}`;
  const env = { FORGE_PORT: new URL(url).port, TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}` };
  const api = startBackground(process.execPath, [distPath('api.js')], stack.processOptions(env));
  try {
    await api.waitFor(() => isUp(url));
    const response = await fetch(`${url}/readyz`);
    expect(response.status).toBe(503);
    expect(await response.json()).toEqual({
      status: 'unavailable',
      checks: { postgres: true, migrations: true, temporal: false, recovered: true },
    });
    expect((await apply(stack, [workflow('without-temporal')], { url })).items).toHaveLength(1);
  } finally {
    await api.kill('SIGKILL');
  }
});

test('the API outlives the loss of every Postgres connection', async () => {
  await stack.sql(
    'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()',
  );
  await until(() => stack.gql('{ setupRequired }').catch(() => false));
  expect(stack.apis[0]!.isRunning()).toBe(true);
});

test('a websocket that is opened while Postgres is down is told to try again, and can', async () => {
  const connect = () =>
    firstEvent('{ setupRequired }', undefined, { url: stack.url, key: stack.operatorKey });
  const [{ name }] = await stack.sql('SELECT current_database() AS name');
  const onServer = (sql: string) => query(serviceAddresses().databaseUrl, sql);
  await onServer(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  try {
    await onServer(`SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '${name}'`);
    await expect(connect()).rejects.toMatchObject({ status: 1013 });
  } finally {
    await onServer(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
  }
  await until(() => connect().catch(() => false));
});

test('a taken port is reported in a line', async () => {
  const api = startBackground(process.execPath, [distPath('api.js')], stack.processOptions());
  expect(await api.exited).toBe(1);
  await until(() => api.output().includes('Set FORGE_HOST or FORGE_PORT'));
});

test('SIGTERM lets a request in flight finish, closes websockets and exits cleanly', async () => {
  const api = await stack.startApi();
  const socket = new WebSocket(`${api.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  await once(socket, 'open');
  socket.send(
    JSON.stringify({ type: 'connection_init', payload: { Authorization: `Bearer ${stack.operatorKey}` } }),
  );
  await once(socket, 'message');
  const closed = once(socket, 'close');

  const blocker = new Client({ connectionString: stack.env.DATABASE_URL });
  await blocker.connect();
  await blocker.query('BEGIN; SELECT FROM workspaces FOR UPDATE');
  const inFlight = apply(stack, [workflow('in-flight')], { url: api.url });
  await until(
    async () =>
      (
        await stack.sql(
          `SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`,
        )
      ).length,
  );
  const exited = api.kill('SIGTERM');
  expect((await closed)[0]).toBe(1001);
  await blocker.end();

  expect((await inFlight).items).toMatchObject([{ action: 'create' }]);
  await exited;
  expect(await api.exited).toBe(0);
});
