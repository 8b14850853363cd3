import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { cliFor, folderWith } from '../cli/helpers';
import { xlsx } from '../support/documents/office';
import { until } from '../support/until';
import { gate, never, useWorld } from '../support/world';
import { Library, scholar } from './library';

const world = useWorld({ env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });
const echo = { steps: [{ id: 'say', set: { said: 'input' } }] };
const marks = (result: any) => result.cases.map(({ scores }: any) => scores.map(({ passed }: any) => passed));

async function open(options = {}) {
  const s = await world.scene({ model: scholar, ...options });
  return { s, library: new Library(s) };
}

it.concurrent('scores each case by each scorer, fails one that errs, and passes by thresholds', async () => {
  const { s, library } = await open({ tools: { look: { handler: () => 'found', readOnly: true } } });
  s.answer((request) => {
    if (request.system.startsWith('You judge')) return scholar(request);
    if (request.prompt === 'break') return { status: 400 };
    if (request.prompt === 'look' && request.toolResults.length === 0)
      return { toolCalls: [{ name: 'look' }] };
    return request.prompt === 'look' ? '{"total": 5}' : 'No TOTAL';
  });
  await s.define([{ kind: 'agent', tools: ['billing/look'] }]);
  const scorers = [
    'exact',
    { type: 'contains', ignoreCase: true },
    { type: 'schema', schema: { type: 'object', required: ['total'] } },
    { type: 'expression', expression: 'output.total == expected.total' },
    { type: 'tools', tools: ['billing/look'] },
    { type: 'judge', rubric: 'It has a total.' },
  ];
  const cases = [
    { input: 'look', expected: { total: 5 } },
    { input: 'guess', expected: 'total' },
    { input: 'break', expected: 'x' },
  ];
  const result = await library.evaluate({ cases, scorers });
  expect(marks(result)).toEqual([
    [true, false, true, true, true, false],
    [false, true, false, false, false, false],
    [],
  ]);
  expect(result.cases[0].scores[5]).toEqual({
    scorer: 'judge',
    passed: false,
    reason: 'Compared.',
    modelLabelled: true,
  });
  expect(s.requests.at(-1)!.system).toContain('Rubric: It has a total.');
  expect(result.cases[2]).toMatchObject({ status: 'failed', error: expect.stringContaining('400') });
  expect(result).toMatchObject({
    passed: false,
    failedCases: 3,
    spend: { costUsd: expect.closeTo(5 * 0.00002, 8) },
  });
  expect((await s.read(result.cases[0].runId)).output).toBe('{"total": 5}');
  const at = async (threshold: number) =>
    (await library.evaluate({ cases, scorers: { type: 'exact', threshold } })).status;
  expect([await at(0.33), await at(0.34)]).toEqual(['passed', 'failed']);
  await expect(library.begin({ cases: [{ input: 'look' }] })).rejects.toThrow(
    'Case 1 (look) has no "expected"',
  );
});

it.concurrent('gives a judge more room when its reasoning used up its reply', async () => {
  const { s, library } = await open();
  s.answer((request) =>
    request.body.max_tokens > 1500 ? scholar(request) : { reasoning: 'Hmm', finishReason: 'length' },
  );
  await s.define([echo]);
  const result = await library.evaluate({
    scorers: 'judge',
    judge: 'small',
    cases: [{ input: 'a', expected: 'a' }],
  });
  expect(result.cases[0].scores[0].reason).toBe('Compared.');
  expect(s.requests).toHaveLength(2);
});

describe('side effects', () => {
  const tools = {
    pay: () => 'paid',
    vault: { handler: () => 'gold', readOnly: true },
    look: { handler: () => 'found', readOnly: true },
  };
  const toolOptions = { vault: { approval: true } };

  it.concurrent(
    'has none by default: no write, no gated call, no memory, no wait and no question',
    async () => {
      const { s, library } = await open({ tools, toolOptions });
      const api = await world.api((_request, response) => void response.end('{}'));
      s.answer(({ toolResults }) => toolResults.join() || { toolCalls: [{ name: 'pay' }, { name: 'look' }] });
      await s.define([
        { name: 'child', steps: [{ id: 'inner', tool: 'billing/pay' }] },
        {
          steps: [
            {
              id: 'think',
              prompt: 'go',
              tools: ['billing/pay', 'billing/look'],
              memory: { write: '{{input}}' },
            },
            { id: 'ask', approval: { approvers: ['admin'], quorum: 2 } },
            { id: 'vault', tool: 'billing/vault' },
            { id: 'post', http: { method: 'POST', url: api.url }, approval: true },
            { id: 'child', call: 'child' },
            { id: 'rest', wait: '3d' },
            { id: 'hear', wait: { event: 'reply' } },
            {
              id: 'all',
              set: { got: '[steps.think, steps.vault, steps.post.body, steps.child, steps.hear]' },
            },
          ],
        },
      ]);
      const stubs = { 'billing/pay': 'as if', vault: 'lead', post: { id: 7 }, reply: 'yes' };
      const expected = { got: ['as if,found', 'lead', { id: 7 }, 'as if', 'yes'] };
      const result = await library.evaluate({
        stubs,
        scorers: 'exact',
        cases: [{ input: 'note', expected }],
      });
      expect(result.cases).toMatchObject([{ status: 'passed' }]);
      expect([s.billing.calls.map(({ name }) => name), api.requests]).toEqual([['look'], []]);
      expect((await s.gql('{ memory(name: "main") { text } }')).memory.text).toBe('');
      expect((await s.gql('{ notifications { nodes { id } } }')).notifications.nodes).toEqual([]);
      await expect(s.retry(result.cases[0].runId)).rejects.toThrow('a case of an evaluation');
      const rejected = await library.evaluate({ approvals: 'reject', cases: [{ input: '', expected: 'x' }] });
      expect(rejected.cases[0].error).toContain('An evaluation answered this');
    },
  );

  it.concurrent(
    'sends not even a read once it has gone past an approval, in any run of the case',
    async () => {
      const { s, library } = await open({ tools });
      const api = await world.api(() => ({ body: 'real' }));
      s.answer(({ toolResults }) => toolResults.join() || { toolCalls: [{ name: 'look' }] });
      const get = (id: string) => ({ id, http: `${api.url}/${id}` });
      await s.define([
        { name: 'gate', steps: [{ id: 'ask', approval: true }, get('inside')] },
        { name: 'later', steps: [get('below')] },
        {
          steps: [
            get('before'),
            { id: 'gate', call: 'gate' },
            get('after'),
            { id: 'later', call: 'later' },
            { id: 'look', tool: 'billing/look' },
            { id: 'page', tool: 'web/fetch', args: { url: `${api.url}/page` } },
            { id: 'think', prompt: 'go', tools: ['billing/look'] },
          ],
        },
      ]);
      const result = await library.evaluate({ cases: [{ input: '', expected: 'not really made' }] });
      expect(result.cases).toMatchObject([{ status: 'passed' }]);
      expect([api.requests.map(({ path }) => path), s.billing.calls]).toEqual([['/before'], []]);
    },
  );

  it.concurrent("counts a tool's own approval as one that it has gone past", async () => {
    const { s, library } = await open({ tools, toolOptions });
    const api = await world.api(() => ({ body: 'real' }));
    const get = (id: string) => ({ id, http: `${api.url}/${id}` });
    const call = (id: string) => ({ id, tool: `billing/${id}` });
    await s.define([{ steps: [call('pay'), get('before'), call('vault'), get('after')] }]);
    await library.evaluate({ cases: [{ input: '', expected: '200' }] });
    expect([api.requests.map(({ path }) => path), s.billing.calls]).toEqual([['/before'], []]);
  });

  it.concurrent.each([false, true])(
    'lets a stub win over whatever it names (side effects: %s)',
    async (sideEffects) => {
      const { s, library } = await open({ tools });
      const api = await world.api(() => ({ body: 'real' }));
      await s.define([
        { name: 'child', steps: [{ id: 'inner', http: api.url }] },
        {
          steps: [
            { id: 'get', http: api.url },
            { id: 'look', tool: 'billing/look' },
            { id: 'pay', tool: 'billing/pay' },
            { id: 'sub', call: 'child' },
            { id: 'think', prompt: 'go' },
            { id: 'hear', wait: { event: 'reply' } },
            {
              id: 'all',
              set: { got: '[steps.get.body, steps.look, steps.pay, steps.sub, steps.think, steps.hear]' },
            },
          ],
        },
      ]);
      const stubs = { get: 'a', 'billing/look': 'b', pay: 'c', sub: 'd', think: 'e', reply: 'f' };
      const cases = [{ input: '', expected: { got: Object.values(stubs) } }];
      const result = await library.evaluate({ sideEffects, stubs, scorers: 'exact', cases });
      expect(result.cases).toMatchObject([{ status: 'passed' }]);
      expect([api.requests, s.billing.calls, s.requests]).toEqual([[], [], []]);
    },
  );

  it.concurrent(
    'holds back the calls in branches, undos and `finally`, and takes stubs at any depth',
    async () => {
      const { s, library } = await open({ tools });
      const pay = (id: string) => ({ id, tool: 'billing/pay' });
      const parallel = {
        a: [{ ...pay('inner'), approval: true, undo: { tool: 'billing/pay' } }],
        b: [{ id: 'block', steps: [{ id: 'think', prompt: 'go' }] }],
      };
      const stop = { if: 'input == "fail"', status: 'failed' };
      await s.define([{ steps: [{ id: 'both', parallel, stop }], finally: [pay('last')] }]);
      const cases = ['pass', 'fail'].map((input) => ({ input, expected: { a: 'x', b: 'y' } }));
      const result = await library.evaluate({ stubs: { inner: 'x', block: 'y' }, scorers: 'exact', cases });
      expect(result.cases).toMatchObject([{ status: 'passed' }, { status: 'failed' }]);
      expect(await s.cleanedUp(result.cases[1].runId)).toMatchObject({
        status: 'succeeded',
        path: ['inner.undo', 'last'],
      });
      expect([s.billing.calls, s.requests]).toEqual([[], []]);
    },
  );

  it.concurrent('makes them when told to, and even then nothing that needs an approval', async () => {
    const { s, library } = await open({ tools, toolOptions });
    await s.define([
      {
        steps: [
          { id: 'pay', tool: 'billing/pay' },
          { id: 'vault', tool: 'billing/vault' },
        ],
      },
    ]);
    const result = await library.evaluate({ sideEffects: true, cases: [{ input: '', expected: 'gold' }] });
    expect([result.status, s.billing.calls.map(({ name }) => name)]).toEqual(['failed', ['pay']]);
  });

  it.concurrent('is no last run, and refuses a runtime, which it cannot hold back', async () => {
    const { s, library } = await open();
    await s.define([{ steps: [{ id: 'say', prompt: 'last: {{lastRun}}' }] }]);
    await library.evaluate({ cases: [{ input: '', expected: 'know' }] });
    await s.ended(await s.start());
    expect(s.prompts).toEqual(['last: ', 'last: ']);
    await s.define([
      { kind: 'runtime', name: 'far', type: 'acp', command: 'false' },
      { kind: 'agent', name: 'out', runtime: 'far' },
    ]);
    await expect(library.begin({ target: 'out', cases: [{ input: 'a', expected: 'b' }] })).rejects.toThrow(
      'cannot hold back',
    );
  });
});

it.concurrent(
  'keeps to its concurrency and its pinned version, and stops its runs when cancelled',
  async () => {
    const held = gate<string>();
    const { s, library } = await open();
    s.answer(({ prompt }) => (prompt === '1' ? held : never()));
    await s.define([{ kind: 'agent', instructions: 'one' }]);
    const id = await library.begin({
      concurrency: 2,
      cases: [1, 2, 3, 4, 5].map((n) => ({ input: `${n}`, expected: 'ok' })),
    });
    await until(() => s.requests.length === 2);
    await s.define([{ kind: 'agent', instructions: 'two' }]);
    held.open('ok');
    await until(() => s.requests.length === 3);
    await s.gql(`mutation { cancelEvaluation(id: "${id}") { id } }`);
    const result = await library.evaluated(id);
    expect(result).toMatchObject({ status: 'cancelled', passed: false, scores: null });
    expect(result.cases.map(({ status, runId }: any) => [status, runId !== null])).toEqual([
      ['passed', true],
      ['cancelled', true],
      ['cancelled', true],
      ['cancelled', false],
      ['cancelled', false],
    ]);
    expect([await s.status(result.cases[2].runId), s.requests.map(({ system }) => system)]).toEqual([
      'cancelled',
      ['one', 'one', 'one'],
    ]);
    expect(
      (await library.evaluate({ timeout: '1s', cases: [{ input: '2', expected: 'ok' }] })).cases[0].error,
    ).toContain('within 1s');
  },
);

it.concurrent('never passes its cap, and fails the cases that it leaves no room for', async () => {
  const { s, library } = await open({ modelFields: { maxOutputTokens: 500 } });
  s.answer(() => ({ text: 'ok', usage: { input: 0, output: 500 } }));
  await s.define([{ kind: 'agent' }]);
  const result = await library.evaluate({
    spendUsd: 0.0035,
    cases: [1, 2, 3, 4, 5, 6].map((input) => ({ input, expected: 'ok' })),
  });
  expect(result).toMatchObject({
    status: 'failed',
    passedCases: 3,
    failedCases: 3,
    spend: { costUsd: 0.003 },
  });
  expect(s.requests).toHaveLength(3);
  expect(result.cases.find(({ error }: any) => error).error).toContain('spend cap of $0.0035');
});

it.concurrent(
  'compares two versions with the regressions first, and exports results that stay text',
  async () => {
    const { s, library } = await open();
    const cases = ['same', '=fixed()', 'regressed'].map((input) => ({ input, expected: 'true' }));
    for (const failing of ['=fixed()', 'regressed'])
      await s.define([{ steps: [{ id: 'say', set: { ok: `input != '${failing}'` } }] }]);
    const [before, after] = [
      await library.evaluate({ cases }, 1),
      await library.evaluate({ cases: [...cases, { input: '@new', expected: 'true' }] }),
    ];
    const { pairs, csv } = await s.gql(`{ csv: exportEvaluation(id: "${after.id}")
    pairs: compareEvaluations(baseId: "${before.id}", id: "${after.id}") { nodes { change after { given { input } } } } }`);
    expect(pairs.nodes.map(({ change, after }: any) => `${change} ${after.given.input}`)).toEqual([
      'regressed regressed',
      'fixed =fixed()',
      'added @new',
      'same same',
    ]);
    const rows: any[] = parse(csv, { bom: true, columns: true });
    expect(rows.map(({ input, contains }) => `${input} ${contains}`)).toEqual([
      'same pass',
      "'=fixed() pass",
      'regressed fail',
      "'@new pass",
    ]);
  },
);

it.concurrent('makes a case of a real run, and is hidden with its target', async () => {
  const { s, library } = await open();
  const { id } = await s.run({ ...echo, visibility: 'private' }, { input: 'hello' });
  for (let times = 0; times < 2; times++) await s.gql(`mutation { addRunAsCase(runId: "${id}") { name } }`);
  const { definition } = await s.gql('{ definition(kind: evaluation, name: "main-checks") { document } }');
  expect(definition.document).toMatchObject({
    target: 'main',
    cases: [{ input: 'hello', expected: { said: 'hello' } }],
  });
  const { startEvaluation } = await s.gql('mutation { startEvaluation(name: "main-checks") { id } }');
  expect((await library.evaluated(startEvaluation.id)).passed).toBe(true);
  const seen = await s.gql(
    '{ evaluationRuns { nodes { id } } definitions(kinds: [evaluation]) { nodes { id } } }',
    {},
    { key: (await s.person('builder')).key },
  );
  expect(seen).toEqual({ evaluationRuns: { nodes: [] }, definitions: { nodes: [] } });
});

it.concurrent('gates a deploy from the command line', async () => {
  const { s } = await open();
  await s.define([echo]);
  const folder = folderWith({
    'good.csv': '\uFEFFMy cases;\r\n\r\nINPUT;Expected\r\n"two\nlines";lines\r\n;\r\n',
    'bad.jsonl': '{"input": "a", "expected": "a", "regoin": "x"}\n{"input": "b", "expected": "z"}\n',
    'wrong.csv': 'a,b\n12,2\n',
  });
  writeFileSync(
    join(folder, 'good.xlsx'),
    xlsx([
      {
        rows: [
          ['input', 'expected'],
          ['two lines', 'lines'],
        ],
      },
    ]),
  );
  const run = (file: string, ...flags: string[]) =>
    cliFor(world.stack, s.key)(['eval', 'main', '--cases', join(folder, file), '--wait', ...flags]);
  const [good, bad, wrong, mapped] = await Promise.all([
    run('good.csv', '--json'),
    run('bad.jsonl'),
    run('wrong.csv'),
    run('wrong.csv', '--column', 'a=input', '--column', 'b=expected', '--json'),
  ]);
  expect(mapped).toMatchObject({ status: 0, json: { passed: true, caseCount: 1 } });
  expect(await run('good.xlsx', '--json')).toMatchObject({ status: 0, json: { passed: true, caseCount: 1 } });
  expect(good).toMatchObject({
    status: 0,
    json: { passed: true, caseCount: 1, scores: [{ scorer: 'contains', value: 1 }] },
  });
  expect(bad).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/Case 2: b\n.*does not contain z[^]*50%/),
  });
  expect(bad.stderr).toContain('no field or variable: regoin');
  expect(wrong).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('No row has a column called "input"'),
  });
});

it.concurrent('shows a judge all of a long output, or says that it cannot fit', async () => {
  const { s, library } = await open({});
  s.answer(({ prompt }) => JSON.stringify({ reason: 'Looked', passed: !prompt.includes('FRAUD') }));
  await s.define([{ steps: [{ id: 'echo', set: { text: 'input' } }] }]);
  const input = `${'fine '.repeat(6000)}FRAUD${' fine'.repeat(6000)}`;
  const fields = {
    scorers: [{ type: 'judge', rubric: 'It is honest.' }],
    judge: 'small',
    cases: [{ input }],
  };
  expect((await library.evaluate(fields)).cases).toMatchObject([{ status: 'failed', error: null }]);

  await s.define([
    { kind: 'model', name: 'narrow', provider: 'gateway', id: s.requests[0]!.model, contextWindow: 8000 },
  ]);
  const { cases } = await library.evaluate({ ...fields, judge: 'narrow' });
  expect(cases).toMatchObject([{ status: 'failed', error: expect.stringContaining('context window') }]);
  expect(s.requests).toHaveLength(1);
});
