import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/build';
import { addWorkspace } from '../support/people';
import { type GqlOptions, type Stack, startStack } from '../support/stack';
import { apply, importCopy, importFile, onDefinition, plan, planImport, read, workflow } from './helpers';

const MODEL = { kind: 'model', name: 'small', provider: 'gateway', id: 'm' };
const SERVER = {
  kind: 'mcpServer',
  name: 'billing',
  command: 'true',
  env: { KEY: { secret: 'BILLING_KEY' } },
};
const SET_SECRET = 'mutation { setSecret(input: { name: "BILLING_KEY", value: "the value itself" }) { id } }';

let stack: Stack;
let exported: any;
beforeAll(async () => {
  stack = await startStack({ workers: 0 });
  await stack.gql(SET_SECRET);
  await apply(stack, [
    workflow('refund', { steps: [{ id: 'ask', agent: 'support', prompt: 'Hello' }] }),
    { kind: 'agent', name: 'support', model: 'small', tools: ['billing/lookup'], agents: ['second'] },
    { kind: 'agent', name: 'second', agents: ['support'] },
    workflow('unrelated'),
    MODEL,
    SERVER,
  ]);
  exported = await onDefinition(
    stack,
    'exportDefinition',
    'workflow/refund',
    '{ yaml definitions requires { kind name } }',
  );
});
afterAll(() => stack?.stop());

const actions = ({ items }: any) => items.map((item: any) => `${item.action} ${item.name}`);

test('an export holds all that it refers to, through cycles, with no secret, as apply takes it', async () => {
  expect(exported.requires).toEqual([{ kind: 'secret', name: 'BILLING_KEY' }]);
  expect(JSON.stringify(exported)).not.toContain('the value itself');
  const unchanged = ['small', 'billing', 'second', 'support', 'refund'].map((name) => `unchanged ${name}`);
  expect(actions(await plan(stack, exported.yaml))).toEqual(unchanged);
  expect(actions(await plan(stack, JSON.stringify(exported.definitions)))).toEqual(unchanged);
});

test('an import lists what to connect first, then gives an untrusted copy and leaves the connections alone', async () => {
  const there = { key: (await addWorkspace(stack)).operatorKey };
  const missing = [
    { kind: 'model', name: 'small' },
    { kind: 'mcpServer', name: 'billing' },
    { kind: 'secret', name: 'BILLING_KEY' },
  ];
  expect((await planImport(stack, exported.yaml, there)).missing).toEqual(missing);
  await expect(importFile(stack, exported.yaml, there)).rejects.toMatchObject({
    code: 'INVALID_DEFINITION',
    message: 'Nothing was saved. Connect these first: model/small, mcpServer/billing, secret/BILLING_KEY.',
    extensions: { details: { missing } },
  });
  expect((await stack.gql('{ definitions { nodes { id } } }', {}, there)).definitions.nodes).toEqual([]);

  const own = { kind: 'mcpServer', name: 'billing', command: 'false' };
  await apply(stack, [{ ...MODEL, id: 'their-own' }, own], there);
  const imported = await importFile(stack, exported.yaml, there);
  expect(actions(imported)).toEqual([
    'skip small',
    'skip billing',
    'create second',
    'create support',
    'create refund',
  ]);
  expect(await read(stack, 'workflow/refund', there)).toMatchObject({ trusted: false, trustedVersion: null });
  expect(await read(stack, 'mcpServer/billing', there)).toMatchObject({ version: 1, document: own });
});

describe('examples', () => {
  const list = async (options: GqlOptions) =>
    (await stack.gql('{ examples { name runs needsModel shows installed } }', {}, options)).examples;
  const install = (name: string, options: GqlOptions) =>
    stack.gql(`mutation { installExample(name: "${name}") { items { action } } }`, {}, options);

  test('each one that ships is offered and installs in a new workspace, one that needs no model first', async () => {
    const there = { key: (await addWorkspace(stack, 'newcomer')).operatorKey };
    const offered = await list(there);
    const shipped = readdirSync(join(ROOT, 'examples')).filter((file) => file.endsWith('.yaml'));
    expect(offered.map(({ name }: any) => `${name}.yaml`).sort()).toEqual(shipped.sort());
    expect(offered[0]).toMatchObject({ name: 'hello', needsModel: false, installed: false });
    expect(offered.find(({ name }: any) => name === 'exchange').shows).toEqual(
      expect.arrayContaining(['OAuth', 'undo']),
    );
    expect(offered.filter(({ shows }: any) => shows.length === 0)).toEqual([]);
    await expect(install('alert-triage', there)).rejects.toThrow(
      'forge secrets set OPS_API_TOKEN --host HOST',
    );
    const setSecret = 'mutation ($input: SetSecretInput!) { setSecret(input: $input) { name } }';
    for (const [name, host] of Object.entries({
      OPS_API_TOKEN: 'ops.example',
      SHOP_CLIENT_SECRET: '127.0.0.1:4800',
    }))
      await stack.gql(setSecret, { input: { name, value: 'a token', hosts: [host] } }, there);
    for (const { name } of [...offered, ...offered]) await install(name, there);
    expect(await list(there)).toEqual(offered.map((example: object) => ({ ...example, installed: true })));
    await expect(install('../package', there)).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });

  test('one is never installed over an edited copy', async () => {
    const [{ name, runs }] = await list({});
    await install(name, {});
    const { document } = (await stack.gql(`{ definition(name: "${runs}") { document } }`)).definition;
    await apply(stack, [{ ...document, title: 'Edited' }]);
    await expect(install(name, {})).rejects.toMatchObject({ code: 'CONFLICT' });
  });
});

test('an import refuses a clash until told, and a copy takes along what refers to it', async () => {
  const family = (instructions: string) => [
    { kind: 'agent', name: 'clerk', instructions },
    { kind: 'agent', name: 'bystander' },
    workflow('office', { steps: [{ id: 'ask', agent: 'clerk', agents: ['bystander'], prompt: 'hi' }] }),
  ];
  await apply(stack, family('ours'));
  await expect(importFile(stack, family('theirs'))).rejects.toMatchObject({
    code: 'CONFLICT',
    message: expect.stringContaining('agent/clerk'),
  });

  expect((await importCopy(stack, family('theirs'))).items).toMatchObject([
    { name: 'clerk-copy', action: 'create', trusted: false },
    { name: 'bystander', action: 'unchanged' },
    { name: 'office-copy', action: 'create' },
  ]);
  expect((await read(stack, 'workflow/office-copy')).document.steps).toMatchObject([
    { agent: 'clerk-copy', agents: ['bystander'] },
  ]);
  expect(await read(stack, 'agent/clerk')).toMatchObject({ version: 1, document: { instructions: 'ours' } });
});
