import { closePlatform, type Platform, resolveSecrets, type SecretUse } from '@forge/services';
import { apply, onDefinition } from '../definitions/helpers';
import { addWorkspace } from '../support/people';
import { type Stack, startStack } from '../support/stack';
import { platformOf } from './in-process';

const VALUE = 'sk-é "never shown"\n';

let stack: Stack;
let platform: Platform;
let workspaceId: string;
beforeAll(async () => {
  stack = await startStack({ workers: 0 });
  platform = await platformOf(stack);
  workspaceId = (await stack.gql('{ viewer { workspace { id } } }')).viewer.workspace.id;
});
afterAll(async () => {
  if (platform) await closePlatform(platform);
  await stack?.stop();
});

const set = async (input: object) =>
  (
    await stack.gql(
      'mutation ($input: SetSecretInput!) { setSecret(input: $input) { hosts allowUntrusted } }',
      { input },
    )
  ).setSecret;
const resolve = async (
  name: string,
  use: SecretUse = { trusted: true },
  on = platform,
  workspace = workspaceId,
) => (await resolveSecrets(on, workspace, [name], use)).get(name);

test('a value is encrypted, resolves intact, and appears in no reply, log or audit entry', async () => {
  await set({ name: 'PLAIN', value: VALUE });
  expect(await resolve('PLAIN')).toBe(VALUE);
  const mistakes = [{ value: VALUE }, { name: 'X', value: [VALUE] }, { name: 'X', value: VALUE, colour: 1 }];
  const errors = await Promise.all(mistakes.map((input) => set(input).catch((error) => error)));
  expect(errors.map(({ code }) => code)).toEqual(['BAD_INPUT', 'BAD_INPUT', 'BAD_INPUT']);
  expect(errors[1].message).toContain('at "input.value": String cannot represent a non string value');
  const stored = await stack.sql(
    `SELECT encode(sealed, 'escape') FROM secrets UNION SELECT e::text FROM audit_entries e`,
  );
  expect(JSON.stringify([stored, errors.map(({ message }) => message), stack.logs()])).not.toContain(
    'never shown',
  );
});

test('a secret goes only to its hosts, and to untrusted runs only when allowed', async () => {
  await set({ name: 'BOUND', value: VALUE, hosts: ['API.example.test'] });
  expect(await resolve('BOUND', { trusted: true, to: new URL('https://api.example.test:8443') })).toBe(VALUE);
  await expect(
    resolve('BOUND', { trusted: true, to: new URL('https://other.example.test') }),
  ).rejects.toThrow('only to api.example.test');
  const untrusted = { trusted: false, explain: async () => 'Trust it.' } as const;
  await expect(resolve('BOUND', untrusted)).rejects.toThrow('not allowed in untrusted runs. Trust it.');
  expect(await set({ name: 'BOUND', allowUntrusted: true })).toEqual({
    hosts: ['api.example.test'],
    allowUntrusted: true,
  });
  expect(await resolve('BOUND', untrusted)).toBe(VALUE);
});

test('a new value keeps the hosts, and more hosts need the value', async () => {
  await set({ name: 'ROTATED', value: 'first', hosts: ['a.example.test'] });
  expect((await set({ name: 'ROTATED', value: 'second' })).hosts).toEqual(['a.example.test']);
  expect(await resolve('ROTATED')).toBe('second');
  for (const hosts of [[], ['b.example.test']])
    await expect(set({ name: 'ROTATED', hosts })).rejects.toThrow('give its value again');
  await expect(set({ name: 'ROTATED', value: 'v', hosts: ['https://a.example.test/'] })).rejects.toThrow(
    'no scheme or path',
  );
});

test('a secret does not resolve in another workspace, under another name or with another key', async () => {
  await set({ name: 'ORIGINAL', value: VALUE });
  await expect(
    resolve('ORIGINAL', undefined, platform, (await addWorkspace(stack)).id),
  ).rejects.toMatchObject({ code: 'NOT_FOUND' });
  const rekeyed = await platformOf(stack, { FORGE_SECRET_KEY: 'f'.repeat(64) });
  await expect(resolve('ORIGINAL', undefined, rekeyed).finally(() => closePlatform(rekeyed))).rejects.toThrow(
    'FORGE_SECRET_KEY is not the key that it was saved with',
  );
  await stack.sql(`UPDATE secrets SET name = 'COPY' WHERE name = 'ORIGINAL'`);
  await expect(resolve('COPY')).rejects.toThrow('cannot be decrypted');
});

test('deleting a secret that is in use says what uses it', async () => {
  await set({ name: 'USED', value: VALUE });
  await apply(stack, [
    { kind: 'mcpServer', name: 'billing', command: 'true', env: { KEY: { secret: 'USED' } } },
  ]);
  const remove = () => stack.gql('mutation { deleteSecret(name: "USED") }');
  await expect(remove()).rejects.toMatchObject({
    code: 'IN_USE',
    message: 'The secret USED is used by mcpServer/billing.',
  });
  await onDefinition(stack, 'deleteDefinition', 'mcpServer/billing', '');
  await remove();
  await expect(resolve('USED')).rejects.toThrow('There is no secret USED');
});
