import { mkdtempSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, isApiReady, readOperatorKey, readSetupLink } from '@forge/host';
import { startBackground } from '../support/background';
import { build, distPath, runFolder } from '../support/build';
import { createDatabase } from '../support/database';
import { PASSWORD, signIn, withCookie } from '../support/people';
import { mustRun } from '../support/run-command';
import { Stack, startStack } from '../support/stack';

const SET_UP = `mutation ($input: CompleteSetupInput!) {
  completeSetup(input: $input) { isOperator user { name email } workspace { name role } }
}`;

function setUp(url: string, link: string, fields: object = {}) {
  const input = {
    token: link.split('#')[1],
    name: 'Operator',
    email: 'Operator@Example.test',
    password: PASSWORD,
    ...fields,
  };
  return withCookie(url, SET_UP, { input });
}

let stack: Stack;
afterEach(() => stack?.stop());

test('the set-up link lasts through restarts and replicas, and works once', async () => {
  stack = await startStack({ workers: 0 });
  const link = stack.setupLink;
  expect(link).toMatch(new RegExp(`^${stack.url}/setup#[\\w-]{43}$`));
  expect(stack.logs()).toContain(link);
  expect(statSync(join(stack.home, 'operator.key')).mode & 0o777).toBe(0o600);

  await stack.apis[0]!.kill('SIGKILL');
  await stack.startApi();
  const otherHome = mkdtempSync(join(runFolder(), 'home-'));
  const replica = await stack.startApi({ FORGE_HOME: otherHome });
  expect(readSetupLink(stack.home)).toBe(link);
  expect(readOperatorKey(stack.home)).toBe(stack.operatorKey);
  expect(readOperatorKey(otherHome)).toBeUndefined();

  await expect(setUp(stack.url, '#guess')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await expect(setUp(stack.url, link, { password: 'short' })).rejects.toMatchObject({
    code: 'BAD_INPUT',
    extensions: { details: { field: 'password' } },
  });
  const attempts = await Promise.allSettled([setUp(stack.url, link), setUp(replica.url, link)]);
  expect(attempts.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  expect(attempts.find((attempt) => attempt.status === 'fulfilled')!.value.data.completeSetup).toEqual({
    isOperator: true,
    user: { name: 'Operator', email: 'operator@example.test' },
    workspace: { name: 'Default', role: 'owner' },
  });

  await expect(setUp(stack.url, readSetupLink(otherHome) ?? link)).rejects.toThrow('already set up');
  await expect(signIn(stack, 'operator@example.test')).resolves.toBeDefined();
  await stack.startApi();
  expect(readSetupLink(stack.home)).toBeUndefined();
  expect(await stack.gql('{ setupRequired }')).toEqual({ setupRequired: false });
});

test('replicas that start on an empty database wait for it, then make one operator between them', async () => {
  await build('api');
  stack = new Stack(await createDatabase(), await freePort());
  const urls = [stack.url, `http://127.0.0.1:${await freePort()}`];
  const run = (bundle: string) => [distPath(bundle)];
  const apis = urls.map((url) =>
    startBackground(process.execPath, run('api.js'), stack.processOptions({ FORGE_PORT: new URL(url).port })),
  );
  try {
    for (const api of apis) await api.waitFor(() => api.output().includes('forge migrate'));
    const waiting = await fetch(`${stack.url}/readyz`);
    expect(waiting.status).toBe(503);
    expect(await waiting.json()).toMatchObject({ checks: { postgres: true, migrations: false } });

    await Promise.all(
      [1, 2, 3].map(() => mustRun(process.execPath, run('migrate.js'), stack.processOptions())),
    );
    for (const [index, api] of apis.entries()) await api.waitFor(() => isApiReady(urls[index]!));

    const counts = ['users', 'workspaces', 'api_keys', 'setup_links'].map(
      (table) => `(SELECT count(*)::int FROM ${table})`,
    );
    expect(await stack.sql(`SELECT ARRAY[${counts}] AS counts`)).toEqual([{ counts: [1, 1, 1, 1] }]);
    const { viewer } = await stack.gql('{ viewer { isOperator } }', {}, { key: readOperatorKey(stack.home) });
    expect(viewer).toEqual({ isOperator: true });
  } finally {
    await Promise.all(apis.map((api) => api.kill('SIGKILL')));
  }
});
