import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from '../support/build';
import type { SceneOptions } from '../support/scene';
import { until } from '../support/until';
import { gate, never, useWorld } from '../support/world';
import { cliFor, folderWith } from './helpers';

const world = useWorld();
const it = test.concurrent;
beforeAll(() => build('cli'));

const pay = {
  handler: (args: unknown) => args,
  inputSchema: {
    type: 'object',
    properties: { order: { type: 'string' }, amount: { type: 'number' } },
  },
};
const payStep = { id: 'pay', tool: 'billing/pay', args: { order: 'A1', amount: 50 } };

async function open(options?: SceneOptions) {
  const s = await world.scene(options);
  return { s, forge: cliFor(world.stack, s.key) };
}

describe('run', () => {
  it('passes variables and input, and prints the run with a step for each visit', async () => {
    const { s, forge } = await open({ model: ({ prompt }) => `re: ${prompt}` });
    await s.define([
      {
        variables: { note: {}, count: { default: 1 } },
        steps: [
          { id: 'double', set: { n: 'vars.count * 2' }, goto: [{ to: 'double', if: 'visits < 2' }] },
          { id: 'ask', prompt: '{{note}} {{input}}' },
        ],
      },
    ]);
    const args = [
      'run',
      'main',
      '--var',
      'note=a=007',
      '--var',
      'count=21',
      '--input',
      '-V',
      '--idempotency-key',
      'k',
    ];
    const run = await forge.json([...args, '--wait']);
    expect(run).toMatchObject({
      status: 'succeeded',
      output: 're: a=007 -V',
      error: null,
      errorCode: null,
      costUsd: expect.closeTo(0.00002, 8),
      waitingFor: [],
      conversationId: null,
      url: `${world.stack.url}/runs/${run.id}`,
      steps: [
        { id: 'double', status: 'succeeded', output: { n: 42 } },
        { id: 'double', status: 'succeeded', output: { n: 42 } },
        { id: 'ask', status: 'succeeded', output: 're: a=007 -V' },
      ],
    });
    expect(await forge.json(args)).toEqual(run);
    expect(await forge.json(['runs', 'list', '--of', 'main'])).toEqual([run]);
    const shown = await forge(['runs', 'get', run.id]);
    expect(shown.stdout).toMatch(/\nask +succeeded .* re: a=007 -V\n\nOutput\n {2}re: a=007 -V\n$/);
  });

  it('exits 1 when refused, or when a run that it waits for does not succeed', async () => {
    const { s, forge } = await open();
    await s.define([
      { steps: [{ id: 'a', set: { n: '1' }, stop: { status: 'failed', reason: 'Out of stock' } }] },
    ]);
    const { status, json } = await forge(['run', 'main', '--wait', '--json']);
    expect(status).toBe(1);
    expect(json).toMatchObject({
      status: 'failed',
      errorCode: 'stopped',
      error: expect.stringContaining('Out of stock'),
    });
    expect(await forge(['runs', 'watch', json.id])).toMatchObject({ status: 0, stdout: '' });
    const unknown = await forge(['run', 'mian', '--json']);
    expect([unknown.status, unknown.json.error.message]).toEqual([
      1,
      expect.stringContaining('Did you mean "main"?'),
    ]);
  });

  it('carries a 5 MB input to a slow reader, and is quiet when the reader leaves', async () => {
    const { s, forge } = await open();
    await s.define([{ steps: [{ id: 'copy', set: { text: 'input' } }] }]);
    const text = 'é'.repeat(5 * 2 ** 19);
    const file = join(folderWith({ 'input.txt': text }), 'input.txt');
    const { json } = await forge.shell(`forge run main --input-file ${file} --wait --json | cat`);
    expect(json.output.text === text).toBe(true);
    const cut = await forge.shell(`set -o pipefail; forge runs get ${json.id} --json | head -c 1`);
    expect(cut).toMatchObject({ status: 0, stdout: '{', stderr: '' });
  });

  it('lists every visit of a run that has more than a page of them', async () => {
    const { s, forge } = await open();
    const visits = 45;
    const step = { id: 'loop', set: { n: 'visits' }, goto: [{ to: 'loop', if: `visits < ${visits}` }] };
    await s.run({ steps: [step] });
    const [{ steps }] = await forge.json(['runs', 'list']);
    expect(steps.map(({ output }) => output.n)).toEqual(
      Array.from({ length: visits }, (_, index) => index + 1),
    );
  });

  it('streams a reply as text, and keeps the conversation', async () => {
    const rest = gate();
    async function* chunks() {
      yield 'Hel\u001b[2Jlo';
      await rest;
      yield ' there\nfriend';
    }
    const { s, forge } = await open({
      model: ({ prompt }) => (prompt === 'hi' ? { chunks: chunks() } : 'Bye'),
    });
    await s.define([{ kind: 'agent' }]);
    const chat = forge.background(['chat', 'main', 'hi', '--wait']);
    await chat.waitFor(() => chat.output().includes('│ Hello'));
    rest.open();
    await until(() => chat.output().includes('--conversation') && chat.stdout());
    expect(chat.output()).toContain('│ Hello there\n  │ friend\n');
    expect([await chat.exited, chat.stdout()]).toEqual([0, 'Hello there\nfriend\n']);

    const conversationId = /--conversation (\S+)/.exec(chat.output())![1]!;
    const reply = await forge.json(['chat', 'main', '-', '--conversation', conversationId, '--wait'], {
      stdin: 'more\n',
    });
    expect(reply).toMatchObject({ output: 'Bye', conversationId });
    const asked = s.requests[1]!.messages.filter(({ role }) => role === 'user');
    expect(asked.map(({ content }) => content)).toEqual(['hi', 'more']);
  });

  it('sends a piped secret without the line break that ended it', async () => {
    const { s, forge } = await open({ tools: { pay } });
    await forge.json(['secrets', 'set', 'TOKEN', '--host', '127.0.0.1'], { stdin: 'hunter2\r\n' });
    const headers = { 'x-token': { secret: 'TOKEN' } };
    await s.define([{ kind: 'mcpServer', name: 'billing', url: s.billing.url, headers }]);
    await s.run({ steps: [payStep] });
    expect(s.billing.calls).toMatchObject([{ headers: { 'x-token': 'hunter2' } }]);
  });

  it('cancels, and retries only once the side effects are confirmed', async () => {
    const { s, forge } = await open({ tools: { pay } });
    const id = await s.begin({ steps: [payStep, { id: 'rest', wait: '1d' }] });
    await s.waiting(id);
    expect(await forge.json(['runs', 'cancel', id])).toMatchObject({ id, status: 'cancelled' });
    await s.define([{ steps: [payStep] }]);

    const retry = ['runs', 'retry', id, '--from', 'pay', '--current-version', '--wait'];
    const unasked = await forge([...retry, '--json']);
    expect([unasked.status, unasked.json.error.code]).toEqual([1, 'CONFIRMATION_REQUIRED']);
    expect(unasked.stderr).toMatch(/pay: billing\/pay {"order":"A1","amount":50}.*\n.*--yes/);
    expect((await forge.terminal(retry, '[y/N]', 'n')).status).toBe(1);
    expect(s.received('pay')).toHaveLength(1);
    expect((await forge.terminal(retry, '[y/N]', 'y')).status).toBe(0);
    expect(await forge.json([...retry, '--yes'])).toMatchObject({
      status: 'succeeded',
      retryOf: id,
      version: 2,
    });
    expect(s.received('pay')).toHaveLength(3);
  });
});

describe('import', () => {
  it("imports Witsy's agents, and wants a choice about a name that is in use", async () => {
    const { s, forge } = await open();
    const witsy = (prompt: string) => ({
      stdin: JSON.stringify({
        uuid: 'u',
        name: 'Scout',
        model: 'small',
        locale: 'fr',
        steps: [{ prompt }, { prompt: '{{output.1}}!' }],
      }),
    });
    expect((await forge(['import', '-'], witsy('{{city::Paris}}'))).stderr).toContain(
      'the language is left out',
    );
    s.answer(({ prompt }) => prompt);
    expect((await forge.json(['run', 'scout', '--wait'])).output).toBe('Paris!');

    const refused = await forge(['import', '-'], witsy('other'));
    expect([refused.status, refused.stderr]).toEqual([
      1,
      expect.stringContaining('Pass --overwrite or --copy'),
    ]);
    expect((await forge.json(['import', '-', '--copy'], witsy('other'))).items).toMatchObject([
      { name: 'scout-copy', version: 1 },
    ]);
    expect((await forge.json(['import', '-', '--overwrite'], witsy('other'))).items).toMatchObject([
      { name: 'scout', version: 2 },
    ]);
    const neither = await forge(['import', '-'], { stdin: '{"nodes": []}' });
    expect([neither.status, neither.stderr]).toEqual([2, expect.stringContaining('this file is neither')]);
  });
});

describe('events and files', () => {
  it('sends an event once, and is refused after the end', async () => {
    const { s, forge } = await open();
    const id = await s.begin({
      steps: [
        { id: 'paid', wait: { event: 'paid' } },
        { id: 'hold', approval: true },
      ],
    });
    await s.waiting(id);
    expect((await forge(['runs', 'get', id])).stdout).toContain(`forge runs signal ${id} paid`);
    const signal = (data: string) => ['runs', 'signal', id, 'paid', '--data', data, '--idempotency-key', 'k'];
    expect(await forge.json(signal('{"usd": 5}'))).toEqual({ runId: id, duplicate: false });
    expect(await forge.json(signal('{"usd": 6}'))).toEqual({ runId: id, duplicate: true });
    await s.decideNext(id);
    expect((await s.ended(id)).visits[0].output).toEqual({ usd: 5 });
    expect(await forge([...signal('1'), '--json'])).toMatchObject({
      status: 1,
      json: { error: { code: 'GONE' } },
    });
  });

  it('gives a run files, by name or not, and says which cannot be read', async () => {
    const { s, forge } = await open();
    const folder = folderWith({ 'a=b.txt': 'first', 'März.csv': 'a,b' });
    const steps = [
      { id: 'read', each: '[vars.doc] + run.files', tool: 'files/read', args: { file: '{{item}}' } },
    ];
    await s.define([{ variables: { doc: { type: 'file' } }, steps }]);
    const files = ['--file', join(folder, 'a=b.txt'), '--file', `doc=${join(folder, 'März.csv')}`];
    const items = (await forge.json(['run', 'main', ...files, '--wait'])).output;
    expect(items.map(({ output }: any) => output)).toEqual(['a,b', 'first', 'a,b']);
    expect((await forge(['run', 'main', '--file', 'doc=nowhere.pdf'])).stderr).toContain(
      'nowhere.pdf: no such file',
    );
  });

  it('downloads both files of one name, byte for byte', async () => {
    const { s, forge } = await open();
    const save = (content: string) => ({
      id: 'save',
      tool: 'files/save',
      args: { name: 'a.bin', content, encoding: 'base64' },
    });
    await s.define([{ name: 'child', steps: [save('/wA=')] }]);
    const { id } = await s.run({ steps: [{ id: 'child', call: 'child' }, save('AP/+')] });
    expect((await forge(['runs', 'get', id])).stdout).toMatch(/\na\.bin +3 bytes /);
    const out = join(folderWith({}), 'new');
    const files = await forge.json(['runs', 'files', id, '--out', out]);
    expect(files).toMatchObject([
      { name: 'a.bin', size: 3, runId: id, savedAs: join(out, 'a.bin') },
      { name: 'a.bin', size: 2, savedAs: join(out, 'a-2.bin') },
    ]);
    expect(files.map(({ savedAs }: any) => readFileSync(savedAs, 'base64'))).toEqual(['AP/+', '/wA=']);
  });
});

describe('approvals', () => {
  it("shows a request and a form, and fills the form by its fields' types", async () => {
    const { s, forge } = await open();
    const api = await world.api(() => ({}));
    await s.secret('TOKEN', 'not-shown', { hosts: [api.host] });
    const form = {
      type: 'object',
      required: ['limit'],
      properties: { limit: { type: 'number' }, code: { type: 'string' } },
    };
    const http = {
      url: `${api.url}/a`,
      headers: { Authorization: { secret: 'TOKEN', prefix: 'Bearer ' } },
      body: { n: 1 },
    };
    const [{ id }] = await s.pending(await s.begin({ steps: [{ id: 'post', http, approval: { form } }] }));
    const { stdout } = await forge(['approvals', 'get', id]);
    expect(stdout).toContain(
      `request\n  POST ${api.url}/a\nheaders\n  authorization: Bearer <the secret TOKEN>\n`,
    );
    expect(stdout).toMatch(/body\n {2}\{"n":1\}\n.*\nlimit \(required\) +number\n.* --set limit=VALUE\n/s);

    const slip = await forge(['approvals', 'approve', id, '--set', 'limt=1']);
    expect([slip.status, slip.stderr]).toEqual([2, expect.stringContaining('Did you mean "limit"?')]);
    const approved = await forge.json([
      'approvals',
      'approve',
      id,
      '--set',
      'limit=5000',
      '--set',
      'code=007',
    ]);
    expect([approved.status, approved.formValues]).toEqual(['approved', { limit: 5000, code: '007' }]);
  });

  it('decides several at once, and exits 1 if one is refused', async () => {
    const { s, forge } = await open();
    await s.define([{ steps: [{ id: 'hold', approval: true }] }]);
    const [a, b, c] = await Promise.all([1, 2, 3].map(async () => (await s.pending(await s.start()))[0].id));
    const approved = { approval: { status: 'approved' }, error: null };
    expect(await forge.json(['approvals', 'approve', a, b])).toMatchObject([approved, approved]);
    const { status, stdout } = await forge(['approvals', 'reject', b, c, '--reason', 'No']);
    expect([status, stdout]).toEqual([
      1,
      expect.stringMatching(`${b} +refused +operator already approved this.\n${c} +rejected`),
    ]);
    expect((await s.approval(c)).comment).toBe('No');
  });

  it('edits arguments by their types, refuses a slip, and tells a later decider who decided', async () => {
    const { s, forge } = await open({ tools: { pay }, toolOptions: { pay: { approval: true } } });
    const runId = await s.begin({ steps: [payStep] });
    const [{ id }] = await s.pending(runId);
    const summary = expect.stringContaining('billing/pay');
    expect(await forge.json(['approvals', 'list'])).toMatchObject([{ id, runId, kind: 'tool', summary }]);
    expect((await forge(['approvals', 'get', id])).stdout).toContain('"amount": 50');

    const slip = await forge(['approvals', 'approve', id, '--set', 'amuont=5']);
    expect([slip.status, slip.stderr]).toEqual([2, expect.stringContaining('Did you mean "amount"?')]);
    await forge.json(['approvals', 'approve', id, '--set', 'amount=20', '--set', 'order=1002']);
    await s.ended(runId);
    expect(s.received('pay')).toEqual([{ order: '1002', amount: 20 }]);
    const late = await forge(['approvals', 'approve', id]);
    expect([late.status, late.stderr]).toEqual([1, 'operator already approved this.\n']);
  });

  it("does not approve someone else's edit unseen", async () => {
    const { s, forge } = await open({ tools: { pay } });
    const other = await s.person('admin');
    const runId = await s.begin({ steps: [{ ...payStep, approval: { approvers: ['admin'], quorum: 2 } }] });
    const [{ id }] = await s.pending(runId);
    const passed = await forge(['approvals', 'reassign', id, '--to', other.email, 'owner']);
    expect(passed.stdout).toBe(`It is now with ${other.name} or an owner.\n`);
    const first = await cliFor(world.stack, other.key)(['approvals', 'approve', id, '--set', 'amount=999']);
    expect(first.stdout).toBe('Your approval is recorded. It needs 1 more.\n');

    const unseen = await forge(['approvals', 'approve', id]);
    expect([unseen.status, unseen.stderr]).toEqual([
      1,
      expect.stringMatching(/"amount": 999.*--revision 1/s),
    ]);
    expect((await s.approval(id)).status).toBe('pending');
    expect(await forge.json(['approvals', 'approve', id, '--revision', '1'])).toMatchObject({
      status: 'approved',
    });
  });

  it('shows the whole of a prompt, refuses to edit it, and rejects with a reason', async () => {
    const { s, forge } = await open();
    const runId = await s.begin({
      steps: [{ id: 'ask', prompt: 'Hi\u001b]0;hidden\u0007', approval: true }],
    });
    const [{ id }] = await s.pending(runId);
    expect((await forge(['approvals', 'get', id])).stdout).toContain(String.raw`"Hi\u001b]0;hidden\u0007"`);
    const edit = await forge(['approvals', 'approve', id, '--set', 'a=1']);
    expect([edit.status, edit.stderr]).toEqual([1, expect.stringContaining('nothing to edit')]);
    await forge.json(['approvals', 'reject', id, '--reason', 'Too dear']);
    const { status, json } = await forge(['runs', 'watch', runId, '--wait', '--json']);
    expect([status, json.status, json.error]).toEqual([1, 'rejected', expect.stringContaining('Too dear')]);
  });

  it('takes a call whose outcome is unknown as done', async () => {
    const { s, forge } = await open({ tools: { pay: never } });
    const runId = await s.begin({ steps: [payStep] });
    await until(() => s.received('pay').length);
    await s.billing.restart();
    const [{ id }] = await s.pending(runId);
    await forge.json(['approvals', 'approve', id, '--done', '--output', '{"receipt": 7}']);
    expect(await s.ended(runId)).toMatchObject({ status: 'succeeded', output: { receipt: 7 } });
    expect(s.received('pay')).toHaveLength(1);
  });
});

describe('once the others have ended', () => {
  test("--wait shows a called workflow's approval, and follows the run through a restart of the API", async () => {
    const { s, forge } = await open();
    await s.define([
      { name: 'child', steps: [{ id: 'ask', approval: { message: 'Ship it?' } }] },
      {
        steps: [
          { id: 'first', call: 'child' },
          { id: 'last', set: { done: 'true' } },
        ],
      },
    ]);
    const waiting = forge.background(['run', 'main', '--wait', '--json']);
    await waiting.waitFor(() => /Ship it\?.*forge approvals reject/s.test(waiting.output()));
    await world.stack.apis[0]!.kill('SIGKILL');
    await waiting.waitFor(() => waiting.output().includes('Still trying'));
    await world.stack.startApi();

    await forge.json(/forge (approvals approve \S+)/.exec(waiting.output())![1]!.split(' '));
    await until(() => waiting.stdout().endsWith('\n}\n'));
    expect(await waiting.exited).toBe(0);
    expect(JSON.parse(waiting.stdout())).toMatchObject({ status: 'succeeded', output: { done: true } });
    expect(waiting.output().match(/▸ \w+/g)).toEqual(['▸ first', '▸ last']);
  });
});
