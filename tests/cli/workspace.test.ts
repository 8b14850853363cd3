import { join } from 'node:path';
import { LIMITS } from '@forge/domain';
import { build, ROOT } from '../support/build';
import { until } from '../support/until';
import { useWorld } from '../support/world';
import { cliFor, folderWith } from './helpers';

const world = useWorld({ workers: 0 });
const it = test.concurrent;
beforeAll(() => build('cli'));

const workflow = (name: string, wait = '1s') =>
  `kind: workflow\nname: ${name}\nsteps:\n  - { id: a, wait: ${wait} }\n`;

async function open() {
  const s = await world.scene();
  return { s, forge: cliFor(world.stack, s.key) };
}

describe('definitions', () => {
  it("acts as the home's operator when no key is set, and says when a key is refused", async () => {
    const applied = await world.stack.cli(['apply', join(ROOT, 'examples/hello.yaml')]);
    expect(applied).toMatchObject({ status: 0, stdout: 'created  workflow/hello  v1  trusted\n' });
    const refused = await world.stack.cli(['list', '--json'], { env: { FORGE_API_KEY: 'forge_wrong' } });
    expect([refused.status, refused.json.error.code]).toEqual([1, 'UNAUTHENTICATED']);
    expect(refused.stderr).toContain('refused the key. FORGE_API_KEY');
  });

  it('diffs without saving, and applies against a base version', async () => {
    const { forge } = await open();
    await forge.json(['apply', '-'], { stdin: workflow('a') });
    const changed = { stdin: workflow('a', '2s') };
    const diff = await forge(['diff', '-'], changed);
    expect(diff.stdout).toContain('-    wait: 1s\n+    wait: 2s\n');
    expect(diff.stdout).toContain('update  workflow/a  v1 → v2');

    const saved = await forge.json(['apply', '-', '--base', 'workflow/a@1'], changed);
    expect(saved.items).toMatchObject([{ name: 'a', action: 'update', version: 2 }]);
    const stale = await forge(['apply', '-', '--base', 'workflow/a@1', '--json'], {
      stdin: workflow('a', '3s'),
    });
    expect([stale.status, stale.json.error.code]).toEqual([1, 'CONFLICT']);
    expect(await forge.json(['list', 'workflows'])).toMatchObject([{ name: 'a', version: 2, trusted: true }]);
  });

  it('applies nothing when one file is invalid, missing, or not yours to save', async () => {
    const { s, forge } = await open();
    const cwd = folderWith({
      'good.yaml': workflow('good'),
      'bad.yaml': 'kind: agent\nname: bad\nmodel: smal\n',
      'model.yaml': 'kind: model\nname: big\nprovider: gateway\nid: big\n',
    });
    const invalid = await forge(['apply', 'good.yaml', 'bad.yaml', '--json'], { cwd });
    expect(invalid.status).toBe(2);
    expect(invalid.json.problems).toMatchObject([{ file: 'bad.yaml', line: 3, field: 'model' }]);
    expect((await forge(['apply', 'good.yaml', 'gone.yaml'], { cwd })).status).toBe(2);
    const builder = cliFor(world.stack, (await s.person('builder')).key);
    const forbidden = await builder(['apply', 'good.yaml', 'model.yaml', '--json'], { cwd });
    expect([forbidden.status, forbidden.json.error.code]).toEqual([1, 'FORBIDDEN']);
    expect((await forge.json(['list'])).map(({ name }) => name)).toEqual(['small']);
  });

  it('exports, imports elsewhere as untrusted, trusts and deletes', async () => {
    const [from, to] = await Promise.all([open(), open()]);
    await from.s.define([
      { kind: 'agent', name: 'helper', instructions: 'Ring \u0007 and \u009b.' },
      { steps: [{ id: 'ask', agent: 'helper', prompt: 'hi' }] },
    ]);
    const yaml = (await from.forge(['export', 'workflow/main'])).stdout;
    const again = await from.forge.json(['apply', '-'], { stdin: yaml });
    expect(again.items.map(({ action }) => action)).toEqual(['unchanged', 'unchanged', 'unchanged']);

    const json = (await from.forge(['export', 'main', '--json'])).stdout;
    expect((await to.forge.json(['import', '-'], { stdin: json })).items).toMatchObject([
      { name: 'small', action: 'skip' },
      { name: 'helper', action: 'create', trusted: false },
      { name: 'main', action: 'create', trusted: false },
    ]);
    const trusted = await to.forge.json(['trust', 'workflow/main', '--version', '1']);
    expect(trusted).toMatchObject([{ name: 'main', version: 1, trusted: true }]);
    const inUse = await to.forge(['delete', 'agent/helper']);
    expect([inUse.status, inUse.stderr]).toEqual([1, expect.stringContaining('workflow/main')]);
    await to.forge.json(['delete', 'workflow/main']);
    expect(await to.forge.json(['list', 'workflow'])).toEqual([]);
  });

  it('pages through long lists, and says when a table shows only the newest', async () => {
    const { forge } = await open();
    const names = Array.from({ length: LIMITS.pageSize + 5 }, (_, index) => `w${index}`);
    await forge.json(['apply', '-'], { stdin: names.map((name) => workflow(name)).join('---\n') });
    expect((await forge.json(['list', 'workflow'])).map(({ name }) => name).sort()).toEqual(names.sort());
    const created = await forge.json(['audit', 'list', '--action', 'definition.created', '--since', '1h']);
    expect(created).toHaveLength(names.length + 1);
    const table = await forge(['audit', 'list']);
    expect(table.stdout.trimEnd().split('\n')).toHaveLength(51);
    expect(table.stderr).toContain('These are the newest 50');
  });

  it('colours only a terminal, and lets no description act on it', async () => {
    const { s, forge } = await open();
    await s.define([{ kind: 'agent', description: 'a\u001b]0;title\u0007b\u001b[2Jc\nd' }]);
    expect((await forge(['list', 'agent'])).stdout).toMatch(
      /^KIND +NAME .*\nagent +main +1 +yes .* abc d\n$/,
    );
    const { screen } = await forge.terminal(['list', 'agent']);
    expect(screen).toContain('\u001b[2mKIND\u001b[22m');
    expect(screen).toContain(' abc d\r\n');
  });
});

describe('secrets, keys and memory', () => {
  it('sets a secret from standard input, or unseen on a terminal', async () => {
    const { forge } = await open();
    const hosts = ['--host', 'a.example', '--host', 'b.example'];
    const set = await forge(['secrets', 'set', 'PIPED', ...hosts, '--json'], { stdin: 'hunter2\n' });
    expect(set.json).toMatchObject({
      name: 'PIPED',
      hosts: ['a.example', 'b.example'],
      allowUntrusted: false,
    });
    expect((await forge(['secrets', 'set', 'PIPED'], { stdin: '' })).status).toBe(2);
    const opened = await forge.json(['secrets', 'set', 'PIPED', '--keep-value', '--allow-untrusted']);
    expect(opened).toMatchObject({ hosts: ['a.example', 'b.example'], allowUntrusted: true });

    const typed = await forge.terminal(['secrets', 'set', 'TYPED'], 'not shown', 'hunter3');
    expect(typed.status).toBe(0);
    expect(set.stdout + set.stderr + typed.screen).not.toContain('hunter');
    await forge.json(['secrets', 'delete', 'PIPED']);
    expect(await forge.json(['secrets', 'list'])).toMatchObject([{ name: 'TYPED' }]);
  });

  it('makes a key that works at its role until it is revoked', async () => {
    const { forge } = await open();
    const { key } = await forge.json(['keys', 'create', 'ci', '--role', 'viewer']);
    const viewer = cliFor(world.stack, key);
    expect((await viewer(['audit', 'list', '--json'])).json.error.code).toBe('FORBIDDEN');
    const [{ id }] = (await forge.json(['keys', 'list'])).filter(({ label }) => label === 'ci');
    await forge.json(['keys', 'revoke', id]);
    expect((await viewer(['list', '--json'])).json.error.code).toBe('UNAUTHENTICATED');
  });

  it("hands a leaver's key to a service account, whose own key is limited and expires", async () => {
    const { s, forge } = await open();
    const ada = await s.person('member', 'ada');
    await s.define([{ steps: [{ id: 'a', wait: '1s' }] }]);
    await forge.json(['service-accounts', 'create', 'ops', '--role', 'member']);
    const asked = await forge(['members', 'remove', ada.email.toUpperCase(), '--json']);
    expect(asked.json).toMatchObject({
      error: { code: 'CONFIRMATION_REQUIRED' },
      holdings: [{ kind: 'key', heir: null }],
    });
    const keep = ['--account', 'ops', '--keep-key', asked.json.holdings[0].id, '--yes'];
    const removed = await forge(['members', 'remove', ada.email, ...keep]);
    expect(removed).toMatchObject({
      stdout: `Removed ${ada.email}.\n`,
      stderr: expect.stringContaining('→ ops'),
    });
    expect((await s.gql('{ viewer { user { name } } }', {}, { key: ada.key })).viewer.user.name).toBe('ops');

    const limits = ['--account', 'ops', '--expires', '30d', '--only', 'main'];
    const made = await forge.json(['keys', 'create', 'shop', '--role', 'member', ...limits]);
    expect(made).toMatchObject({ owner: { name: 'ops' }, only: ['main'], expiresAt: expect.any(String) });
    const shop = cliFor(world.stack, made.key);
    expect(await shop.json(['runs', 'list'])).toEqual([]);
    await world.stack.sql('UPDATE api_keys SET expires_at = now() WHERE id = $1', [made.id]);
    expect((await shop(['runs', 'list'])).stderr).toContain('This API key expired at');
  });

  it('reads, replaces and clears a memory', async () => {
    const { s, forge } = await open();
    await s.define([{ steps: [{ id: 'a', wait: '1s' }] }]);
    await forge.json(['memory', 'set', 'main'], { stdin: 'Prefers tea.\n' });
    expect((await forge(['memory', 'set', 'main'], { stdin: '' })).status).toBe(2);
    expect((await forge(['memory', 'get', 'main'])).stdout).toBe('Prefers tea.\n');
    expect(await forge.json(['memory', 'clear', 'main'])).toMatchObject({ text: '' });
  });

  it('says that a run waits for a worker, and leaves it running on Ctrl-C', async () => {
    const { s, forge } = await open();
    await s.define([{ steps: [{ id: 'a', wait: '1s' }] }]);
    const waiting = forge.background(['run', 'main', '--wait', '--json']);
    await waiting.waitFor(() => waiting.output().includes('No worker is alive'));
    await waiting.kill('SIGINT');
    expect(await waiting.exited).toBe(130);
    await until(() => waiting.stdout());
    expect(await s.status(JSON.parse(waiting.stdout()).error.details.runId)).toBe('queued');
  });
});

it('changes who is in a group, sets a config and a budget, and plans an absence to the end of its last day', async () => {
  const { s, forge } = await open();
  const ada = await s.person('member');
  await s.define([{ kind: 'group', name: 'finance' }]);
  expect((await forge(['groups', 'add', 'finance', ada.email.toUpperCase()])).stdout).toBe(
    'finance lists 1 member.\n',
  );
  expect((await forge(['groups', 'list'])).stdout).toContain(ada.email);
  expect(await forge.json(['groups', 'remove', 'group:finance', ada.email])).toEqual({
    name: 'finance',
    members: [],
  });

  expect((await forge(['config', 'set', 'limit', '250'])).stdout).toMatch(/created +config\/limit/);
  await forge(['config', 'set', 'limit', '300', '--text']);
  expect(await forge.json(['config', 'list'])).toMatchObject([{ name: 'limit', version: 2, value: '300' }]);
  await forge(['budgets', 'set', 'all', '$5', '--per', 'day']);
  await forge(['budgets', 'set', 'all', '7.50']);
  expect((await forge(['budgets', 'list'])).stdout).toMatch(
    /all +the workspace +\$7\.50 a day +\$0\.00 \(0%\)/,
  );

  const now = Date.now();
  const dayIn = (days: number) => new Date(now + days * 24 * 3600_000).toISOString().slice(0, 10);
  expect(await forge.json(['away', 'set', '--stand-in', ada.email, '--until', dayIn(3)])).toMatchObject({
    standIn: { email: ada.email },
    endsAt: `${dayIn(4)}T00:00:00.000Z`,
  });
  await forge.json(['away', 'end']);
  expect((await s.gql('{ absences { nodes { id } } }')).absences.nodes).toEqual([]);
});
