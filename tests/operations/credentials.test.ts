import { generateKeyPairSync } from 'node:crypto';
import { jwtVerify } from 'jose';
import { cliFor } from '../cli/helpers';
import { plan } from '../definitions/helpers';
import { hold } from '../support/fault-points';
import { startHostedMcpServer } from '../support/hosted-mcp-server';
import { until } from '../support/until';
import { useWorld } from '../support/world';
import { beginConnect, CLIENT_SECRET, comeBack, connect, standingOf, testOf, useOAuth } from './oauth';

// 127.0.0.2 is loopback too, and stands for a private host that the operator has not allowed.
const world = useWorld({ env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' }, workers: 2 });
const open = useOAuth(world);
const it = test.concurrent;

const servers: { close(): Promise<void> }[] = [];
afterAll(() => Promise.all(servers.map((server) => server.close())));

const NOTIFICATIONS = '{ notifications { nodes { title text readAt } } }';

it('sends a token only to its hosts, hides it, and gets another when it is turned away', async () => {
  const other = await world.api(() => ({ status: 401 }));
  const { s, provider, api, served, credential, paying } = await open('clientCredentials', {
    handle: ({ path, headers }) =>
      path === '/moved'
        ? { status: 307, headers: { location: other.url } }
        : { status: path === '/never' ? 401 : 200, body: { saw: headers.authorization } },
  });
  const run = await s.run(paying());
  expect(run.output).toEqual({ status: 200, body: { saw: 'Bearer [redacted]' } });
  expect((await s.run(paying({}, `${api.url}/moved`))).error.message).toContain('It answered 401');
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  expect((await s.run(paying({}, other.url))).error.message).toContain(`may be sent only to ${api.host}`);
  expect(provider.tokenRequests).toHaveLength(1);

  provider.revoke();
  const approved = await s.begin(paying({ approval: true }, `${api.url}/again`));
  expect((await s.decideNext(approved)).previews[0].http.auth).toBe('crm');
  expect((await s.ended(approved)).visits[0].calls).toMatchObject([{ status: 'succeeded', sends: 1 }]);
  const refused = await s.run(paying({}, `${api.url}/never`));
  expect(refused.error.message).toContain('It answered 401: {"saw":"Bearer [redacted]"}');
  expect(served).toEqual(['/pay', '/moved', '/again', '/never', '/never']);

  const builder = await s.person('builder');
  await s.define([{ name: 'theirs', ...paying() }], builder.key);
  const untrusted = await s.ended(await s.start({ name: 'theirs' }));
  expect(untrusted.error.message).toContain('The credential crm is not allowed in untrusted runs');
  const { usedBy } = await s.gql('{ usedBy(kind: credential, name: "crm") { users { name } hidden } }');
  expect(usedBy).toEqual({ users: [{ name: 'main' }, { name: 'theirs' }], hidden: false });

  const history = await world.stack.temporal.workflow.getHandle(run.id).fetchHistory();
  const payloads = JSON.stringify(history, (_, value) =>
    value?.data ? Buffer.from(value.data, 'base64').toString() : value,
  );
  const stored = await world.stack.sql(
    `SELECT c::text FROM run_calls c UNION ALL SELECT e::text FROM run_events e UNION ALL SELECT encode(sealed, 'escape') FROM credential_grants`,
  );
  const everything = payloads + JSON.stringify(stored) + world.stack.logs();
  expect(payloads).toContain(run.id);
  for (const { answer } of provider.tokenRequests) expect(everything).not.toContain(answer.access_token);

  expect(await testOf(s)).toEqual({
    found: 'It got a new token that lasts 1h, for orders.write.',
    error: null,
  });
  const spec = { openapi: '3.1.0', paths: { '/me': { get: {} } } };
  await s.define([{ kind: 'api', name: 'shop', spec, url: api.url, auth: 'crm' }]);
  provider.revoke();
  expect(await s.gql('mutation { testApi(name: "shop") { error } }')).toEqual({ testApi: { error: null } });
  await s.secret('CRM_SECRET', `not ${CLIENT_SECRET}`);
  const cause = `${provider.host} answered invalid_client: client authentication failed`;
  expect((await testOf(s)).error).toContain(cause);
  provider.revoke();
  expect((await s.run(paying())).error).toEqual({
    code: 'credential_error',
    message: expect.stringContaining(cause),
  });

  const inside = await world.api(() => ({}), '127.0.0.2');
  await s.secret('UNBOUND', 'for something else');
  const elsewhere = { ...credential, tokenUrl: inside.url, clientSecret: { secret: 'UNBOUND' } };
  await s.define([elsewhere]);
  expect((await testOf(s)).error).toContain('is a private or loopback address');
  await s.define([{ ...elsewhere, tokenUrl: other.url }], (await s.person('admin')).key);
  expect((await testOf(s)).error).toContain('The secret UNBOUND lists no hosts');
  // The operator's change to another field does not make the address theirs.
  await s.define([{ ...elsewhere, tokenUrl: other.url, description: 'Looked over' }]);
  expect((await testOf(s)).error).toContain('The secret UNBOUND lists no hosts');
  expect([inside.requests.length, other.requests.length]).toEqual([0, 1]);
});

it('gets a token for a service account, outlasts a busy token address, and has commands for it', async () => {
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const s = await world.scene();
  const service = await world.api(async ({ path, body, headers }) => {
    if (path !== '/token') return { status: headers.authorization === 'Bearer for-ada' ? 200 : 401 };
    if (service.requests.length === 1) return { status: 429, headers: { 'retry-after': '1' } };
    const form = new URLSearchParams(body);
    const expected = { issuer: 'robot', subject: 'ada', audience: `${service.url}/token` };
    const isGood =
      form.get('grant_type') === 'urn:ietf:params:oauth:grant-type:jwt-bearer' &&
      (await jwtVerify(form.get('assertion')!, publicKey, expected).catch(() => false));
    return isGood ? { body: { access_token: 'for-ada' } } : { status: 400, body: { error: 'invalid_grant' } };
  });
  await s.secret('KEY', String(privateKey.export({ format: 'pem', type: 'pkcs8' })), {
    hosts: [service.host],
  });
  const account = { clientId: 'robot', subject: 'ada', privateKey: { secret: 'KEY' } };
  await s.define([
    {
      kind: 'credential',
      name: 'crm',
      grant: 'jwtBearer',
      tokenUrl: `${service.url}/token`,
      hosts: service.host,
      ...account,
    },
  ]);
  const run = await s.run({ steps: [{ id: 'pay', http: { url: service.url, auth: 'crm', body: {} } }] });
  expect(run).toMatchObject({ status: 'succeeded', visits: [{ attempt: 2, calls: [{ sends: 1 }] }] });

  const forge = (...args: string[]) => cliFor(world.stack, s.key).json(['credentials', ...args]);
  const [tested, listed] = await Promise.all([forge('test', 'crm'), forge('list')]);
  expect(tested).toEqual({ found: 'It got a new token.', error: null });
  expect(listed).toMatchObject([{ name: 'crm', status: 'automatic', hosts: [service.host] }]);
});

it('is listed for an admin who connected it and is leaving', async () => {
  const { s, provider } = await open('authorizationCode');
  const { userId, cookie } = await s.person('admin');
  await comeBack(await provider.authorize(await beginConnect(world, s, 'crm', cookie)), cookie);
  const { holdings } = await s.gql(`{ holdings(userId: "${userId}") { name note } }`);
  expect(holdings).toContainEqual({
    name: 'credential/crm',
    note: expect.stringContaining('connect it again'),
  });
});

it('refreshes once for 50 calls on two workers, and stores the rotated token before it uses any', async () => {
  const { s, provider, api, served, paying, refreshes, expire } = await open('authorizationCode');
  expect(await connect(world, s, provider)).toBe('/settings/credentials/crm');
  expect(await standingOf(s)).toMatchObject({
    status: 'connected',
    connectedBy: { name: 'operator' },
    error: null,
  });
  await s.define([paying({ each: '{{input}}', concurrency: 10 }, `${api.url}/pay/{{item}}`)]);

  await expire();
  const received = hold(world.stack, 'token.received', s.workspaceId);
  const ids = await Promise.all(
    [0, 1, 2, 3, 4].map((n) => s.start({ input: Array.from({ length: 10 }, (_, i) => n * 10 + i) })),
  );
  await received.reached();
  // Each has been cleared to leave, and needs only its token.
  await until(
    async () => (await world.stack.sql('SELECT FROM run_calls WHERE run_id = ANY($1)', [ids])).length === 50,
  );
  expect(api.requests).toEqual([]);
  received.release();

  for (const id of ids) expect(await s.ended(id)).toMatchObject({ status: 'succeeded' });
  expect([api.requests.length, new Set(served).size]).toEqual([50, 50]);
  expect(refreshes().map(({ status }) => status)).toEqual([200]);
  expect((await testOf(s)).error).toBeNull();
  const [first, second] = refreshes();
  expect(second!.params.refresh_token).toBe(first!.answer.refresh_token);
  expect(second!.params.refresh_token).not.toBe(first!.params.refresh_token);
});

it('spends no refresh token twice when its holder has been cut off for longer than its lease', async () => {
  const { s, provider, paying, refreshes, expire } = await open('authorizationCode');
  await connect(world, s, provider);
  await s.define([paying()]);
  await expire();
  // As an outage leaves it: another worker has the next tokens, and could not keep its lease.
  const grant = (sql: string) => world.stack.sql(`${sql} workspace_id = $1`, [s.workspaceId]);
  await grant('UPDATE credential_grants SET lease_id = gen_random_uuid(), lease_until = now() WHERE');
  const id = await s.start();
  await until(async () => (await grant('SELECT FROM credential_grants WHERE lease_id IS NULL AND')).length);
  expect(refreshes()).toEqual([]);

  // That worker never comes back, so this one takes over when the wait is up.
  await grant('UPDATE credential_grants SET lease_until = now() WHERE');
  expect([(await s.ended(id)).status, refreshes().length]).toEqual(['succeeded', 1]);
});

it('has runs wait when the grant is revoked, asks the admins once, and sends each approved call once after Reconnect', async () => {
  const { s, provider, served, paying, refreshes } = await open('authorizationCode');
  const member = await s.person('member');
  await connect(world, s, provider);
  await s.define([paying({ approval: true })]);
  const ids = await Promise.all([s.start(), s.start(), s.start()]);
  provider.revoke();
  for (const id of ids) await s.decideNext(id);
  for (const id of ids) {
    const waits = await until(async () => {
      const { status, waitingFor } = await s.read(id);
      return status === 'waiting' && waitingFor.some(({ kind }: any) => kind === 'credential') && waitingFor;
    });
    expect(waits).toMatchObject([
      { message: 'Waiting for an admin to connect the credential crm, for step pay.' },
    ]);
  }
  await s.cancel(ids.pop()!);
  expect(refreshes().map(({ answer }) => answer.error)).toEqual(['invalid_grant']);
  expect(await standingOf(s)).toMatchObject({
    status: 'lapsed',
    waitingRuns: 2,
    reason: expect.stringContaining('invalid_grant'),
  });
  expect(await standingOf(s, 'crm', member.key)).toMatchObject({
    status: 'lapsed',
    waitingRuns: 0,
    reason: null,
  });
  const asked = async (key = s.key) =>
    (await s.gql(NOTIFICATIONS, {}, { key })).notifications.nodes.filter(
      ({ title }: any) => title === 'Connect the credential crm',
    );
  await until(async () => (await asked()).length > 0);

  await connect(world, s, provider);
  for (const id of ids) {
    const run = await s.ended(id);
    expect(run).toMatchObject({
      output: { body: { by: 'ada' } },
      visits: [{ attempt: 1, calls: [{ sends: 1 }] }],
    });
  }
  expect(served).toEqual(['/pay', '/pay']);
  expect(await asked()).toMatchObject([{ readAt: expect.any(String) }]);
  expect(await asked(member.key)).toEqual([]);
});

it('lets no Test, and no call twice, disconnect a credential that has no refresh token', async () => {
  const { s, provider, api, served, paying } = await open('authorizationCode', {
    handle: () => ({ status: 401 }),
  });
  provider.afterToken = (answer) => delete answer.refresh_token;
  await connect(world, s, provider);
  await s.define([{ kind: 'mcpServer', name: 'shop', url: `${api.url}/mcp`, auth: 'crm' }]);
  const { discoverTools } = await s.gql('mutation { discoverTools(name: "shop") { error } }');
  expect(discoverTools.error).toContain('401');
  expect((await standingOf(s)).status).toBe('connected');

  const { id } = await s.waiting(await s.begin(paying()));
  expect((await standingOf(s)).status).toBe('lapsed');
  await connect(world, s, provider);
  expect((await s.ended(id)).error.message).toContain('It answered 401');
  expect((await standingOf(s)).status).toBe('connected');
  expect(served.filter((path) => path === '/pay')).toHaveLength(2);
});

it('finishes a sign-in only for the session that began it, and sends a grant nowhere new', async () => {
  const { s, provider, api, credential, paying } = await open('authorizationCode');
  const [admin, thief] = await Promise.all([s.person('admin'), world.api(() => ({}))]);
  const { operatorCookie } = world;
  const UNKNOWN = '/settings/credentials?signIn=unknown';

  await comeBack(await provider.authorize(await beginConnect(world, s), null), operatorCookie);
  expect(await standingOf(s)).toMatchObject({
    status: 'notConnected',
    error: expect.stringContaining('access_denied'),
  });
  const callback = await provider.authorize(await beginConnect(world, s));
  expect([await comeBack(callback, admin.cookie), await comeBack(callback, '')]).toEqual([UNKNOWN, UNKNOWN]);
  expect(await comeBack(callback, operatorCookie)).toBe('/settings/credentials/crm');
  expect(await comeBack(callback, operatorCookie)).toBe(UNKNOWN);

  await s.define([{ ...credential, description: 'The same grant', allowUntrusted: true }]);
  expect(await standingOf(s)).toMatchObject({ status: 'connected', error: null });
  const widened = { ...credential, hosts: [api.host, thief.host] };
  expect((await plan(world.stack, [widened], { key: s.key })).problems).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('an admin must connect "crm" again') },
  ]);
  const halfway = await provider.authorize(await beginConnect(world, s));
  await s.define([widened]);
  const stolen = await s.waiting(await s.begin(paying({}, thief.url)));
  await s.define([{ ...widened, tokenUrl: thief.url }]);
  await comeBack(halfway, operatorCookie);
  expect((await standingOf(s)).error).toContain('Somebody changed it while you were signing in');
  expect((await testOf(s)).error).toContain('have changed since it was connected');

  // Taking the change back brings the grant back.
  const held = await s.waiting(await s.begin(paying()));
  const asking = () =>
    world.stack.sql('SELECT FROM credential_grants WHERE workspace_id = $1 AND notice_id IS NOT NULL', [
      s.workspaceId,
    ]);
  expect(await asking()).toHaveLength(1);
  await s.define([credential]);
  // Or its next lapse would be told to nobody.
  expect(await asking()).toEqual([]);
  expect((await s.ended(held.id)).status).toBe('succeeded');
  expect((await s.ended(stolen.id)).error.message).toContain('may be sent only to');
  expect(thief.requests).toEqual([]);

  await s.gql('mutation { disconnectCredential(name: "crm") }');
  const orphan = await s.waiting(await s.start());
  await s.define([{ steps: [{ id: 'nothing', set: { a: 1 } }] }]);
  await s.gql('mutation { deleteDefinition(kind: credential, name: "crm") }');
  expect((await s.ended(orphan.id)).error.message).toContain('The credential crm has been deleted.');
});

it("signs in to an admin's MCP server as that says, and has an agent's calls wait out a revoked grant", async () => {
  const { s, provider, refreshes, expire } = await open('authorizationCode', {
    model: ({ toolResults }) =>
      toolResults.length > 0
        ? toolResults.join()
        : {
            toolCalls: [
              { name: 'shop/pay', args: {} },
              { name: 'shop/pay', args: {} },
            ],
          },
  });
  let paid = 0;
  const shop = await startHostedMcpServer(
    (mcp) =>
      void mcp.registerTool('pay', {}, ({ http }) => {
        paid++;
        return { content: [{ type: 'text', text: `Paid with ${http?.authInfo?.token}` }] };
      }),
    { provider },
  );
  servers.push(shop);
  const admin = await s.person('admin');
  const server = { kind: 'mcpServer', name: 'shop', url: shop.url };
  const discover = async () =>
    (await s.gql('mutation { discoverTools(name: "shop") { error tools { name } } }')).discoverTools;
  await s.define([server], admin.key);
  expect((await discover()).error).toContain('It wants a sign-in');

  const credential = { kind: 'credential', name: 'shop', grant: 'authorizationCode', resource: shop.url };
  await s.define([credential, { ...server, auth: 'shop', tools: { pay: { approval: true } } }], admin.key);
  expect((await discover()).error).toBe(
    'An admin must connect the credential shop. It is not connected yet.',
  );
  const mixedUp = await provider.authorize(await beginConnect(world, s, 'shop'));
  const own = mixedUp.origin + mixedUp.pathname;
  const documentUrl = own.replace('/callback/', '/clients/');
  expect(await (await fetch(documentUrl)).json()).toMatchObject({
    client_id: documentUrl,
    redirect_uris: [own],
  });
  mixedUp.searchParams.set('iss', 'https://other.example');
  await comeBack(mixedUp, world.operatorCookie);
  expect((await standingOf(s, 'shop')).error).toContain('came from another server');

  // It waits even to learn what tools there are.
  const { id } = await s.waiting(await s.begin({ kind: 'agent', tools: ['shop/*'] }, { input: 'Pay twice' }));
  await connect(world, s, provider, 'shop');
  const approvals = await s.pending(id, 2);
  expect(await discover()).toEqual({ error: null, tools: [{ name: 'shop/pay' }] });
  await expire();
  expect((await discover()).error).toBeNull();
  expect(refreshes()).toMatchObject([{ status: 200, params: { resource: shop.url } }]);

  // The server forgets Forge's registration along with the tokens.
  provider.revoke('Client', 'AccessToken');
  for (const approval of approvals) await s.decide(approval.id, 'approve');
  await until(
    async () =>
      (await world.stack.sql('SELECT FROM credential_waits WHERE run_id = $1 AND ended_at IS NULL', [id]))
        .length === 2,
  );
  expect(await s.read(id)).toMatchObject({ status: 'waiting', waitingFor: [{ kind: 'credential' }] });
  await connect(world, s, provider, 'shop');
  expect((await s.ended(id)).output).toBe('Paid with [redacted],Paid with [redacted]');
  expect(paid).toBe(2);
});

it("lets an admin add an MCP server by a public address alone, and change none of the operator's", async () => {
  const s = await world.scene({ tools: { pay: () => 'paid' } });
  const [admin, inside] = await Promise.all([s.person('admin'), world.api(() => ({}), '127.0.0.2')]);
  const write = (fields: object, key = admin.key) =>
    s.define([{ kind: 'mcpServer', name: 'mine', ...fields }], key);
  const discover = async () =>
    (await s.gql('mutation { discoverTools(name: "mine") { error } }')).discoverTools.error;
  const remove = (name: string) =>
    s.gql(`mutation { deleteDefinition(kind: mcpServer, name: "${name}") }`, {}, { key: admin.key });

  await expect(write({ command: 'true' })).rejects.toThrow(
    'only the operator can add an MCP server that is a command',
  );
  await expect(write({ url: inside.url })).rejects.toThrow('is a private or loopback address');
  await expect(write({ name: 'billing', url: s.billing.url, allowUntrusted: true })).rejects.toThrow(
    'only they can change it',
  );
  await expect(remove('billing')).rejects.toThrow('only they can delete it');

  await s.secret('UNBOUND', 'for something else');
  const withKey = { url: s.billing.url, headers: { 'X-Key': { secret: 'UNBOUND' } } };
  await write(withKey);
  // The operator's change to another field does not make the address theirs.
  await write({ ...withKey, description: 'Looked over' }, s.key);
  expect(await discover()).toContain('The secret UNBOUND lists no hosts');
  await write({ url: s.billing.url });
  expect(await discover()).toBeNull();
  await remove('mine');
  expect(inside.requests).toEqual([]);
});
