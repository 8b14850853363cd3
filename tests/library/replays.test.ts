import { until } from '../support/until';
import { gate, never, useWorld } from '../support/world';
import { Library } from './library';
import { replay, reportOf, showThreshold, startReplay } from './replaying';

const world = useWorld({ env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });
const call = (id: string, tool: string, args: object = {}, more: object = {}) => ({
  id,
  tool: `billing/${tool}`,
  args,
  ...more,
});
const refuse = () => {
  throw new Error('No such account');
};

it.concurrent(
  'finds the runs that a threshold affects, sends nothing, and leaves no run in a list',
  async () => {
    const { s, cli, ids, json, sent } = await showThreshold(world, 6);
    const before = sent();
    expect(await cli.json(['replay', 'main', '--version', '1', '--last', '2', '--wait'])).toMatchObject({
      same: 2,
      changed: 0,
    });
    expect(sent()).toEqual(before);
    await s.define([{ name: 'unused', steps: [{ id: 'note', set: { n: 1 } }] }]);
    expect(await cli(['replay', 'unused', '--wait'])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('nothing was compared'),
    });

    const { runs, nested } = await s.gql(
      '{ runs(of: "main") { nodes { id } } nested: runs(nested: true) { nodes { id } } }',
    );
    expect([runs.nodes.map(({ id }: any) => id).reverse(), nested.nodes.length]).toEqual([ids, 6]);
    const [{ id, replayedRunId }] = json.runs;
    await expect(s.retry(replayedRunId, { from: 'order', confirmed: true })).rejects.toThrow(
      'Start a new replay',
    );
    for (const [args, message] of [
      [{ last: 0 }, 'Replay 1 to 1000 runs'],
      [{ version: 9 }, 'no such published version'],
      [{ spendUsd: -1 }, 'Set a spend cap'],
    ] as const)
      await expect(startReplay(s, args)).rejects.toThrow(message);

    await world.stack.sql('DELETE FROM runs WHERE id = $1', [id]);
    await expect(s.status(replayedRunId)).rejects.toThrow(/no such run|not found/i);
    expect((await reportOf(s, json.id)).total).toBe(5);
  },
);

it.concurrent('uses the draft and the configs of today, and keeps a draft from members', async () => {
  const s = await world.scene({ tools: { refund: () => 'paid' } });
  const limit = (value: number) => ({ kind: 'config', name: 'limit', value });
  const main = (more: object = {}) => ({
    steps: [call('pay', 'refund', {}, { if: 'int(input) < config.limit', ...more })],
  });
  await s.define([limit(10), main()]);
  for (const input of ['5', '15']) await s.ended(await s.start({ input }));
  await s.define([limit(20)]);
  expect((await replay(s)).said).toEqual([[], ['would now call billing/refund', expect.any(String)]]);

  const text = JSON.stringify({ kind: 'workflow', name: 'main', ...main({ approval: true }) });
  await s.gql(
    'mutation ($files: [FileInput!]!) { applyDefinitions(files: $files, draft: true) { __typename } }',
    { files: [{ path: 'a.json', text }] },
  );
  const { id, said } = await replay(s, { draft: true });
  const asks = ['would now ask for approval of the step pay', expect.stringContaining('nobody decided')];
  expect(said).toEqual([asks, asks]);
  const isCurrent = async (options?: object) =>
    (await s.gql(`{ replay(id: "${id}") { isCurrent } }`, {}, options)).replay.isCurrent;
  await expect(isCurrent({ key: (await s.person('member')).key })).rejects.toThrow(/no such replay/i);
  expect(await isCurrent()).toBe(true);
  await s.define([limit(30)]);
  expect(await isCurrent()).toBe(false);
});

it.concurrent(
  'gives what time, chance, memory, people and events gave, through renames and new steps',
  async () => {
    let polls = 0;
    const s = await world.scene({
      tools: {
        poll: () => ({ done: ++polls % 3 === 0 }),
        pay: (args: any) => ({ paid: args.amount }),
        tell: () => 'told',
      },
    });
    const steps = (pay: string, first: object[] = []) => [
      ...first,
      {
        id: 'stamp',
        set: { at: 'string(now())', notes: 'memory', last: 'lastRun' },
        memory: { write: 'saw {{input}}' },
      },
      { id: 'luck', code: 'return [Math.random(), Date.now(), new Date()]' },
      call('poll', 'poll', {}, { goto: [{ if: '!output.done', to: 'poll' }] }),
      { id: 'save', tool: 'files/save', args: { name: 'a.txt', content: '{{run.startedAt}}' } },
      call(pay, 'pay', { amount: 10 }, { approval: true }),
      { id: 'paid', wait: { event: 'paid' } },
      { id: 'pause', wait: '10ms' },
      call('tell', 'tell', {
        all: [
          '{{steps.stamp}}',
          '{{steps.luck}}',
          '{{steps.save}}',
          `{{steps.${pay}}}`,
          `{{approvals.${pay}}}`,
          '{{steps.paid}}',
          '{{events.paid.url}}',
        ],
      }),
    ];
    await s.define([{ steps: steps('pay') }]);
    for (const [input, decision, fields] of [
      ['a', 'approve', { args: { amount: 7 } }],
      ['b', 'approve', {}],
      ['c', 'reject', { comment: 'No' }],
    ] as const) {
      const id = await s.start({ input });
      await s.signal(id, 'paid', { by: input });
      await s.decideNext(id, decision, fields);
      await s.ended(id);
    }
    const cancelled = await s.start({ input: 'd' });
    await s.pending(cancelled);
    await s.cancel(cancelled);
    await world.stack.sql(
      'DELETE FROM memory_notes WHERE run_id IN (SELECT id FROM runs WHERE workspace_id = $1)',
      [s.workspaceId],
    );
    const calls = s.billing.calls.length;

    await s.define([{ steps: steps('charge', [{ id: 'extra', set: { unused: 1 } }]) }]);
    expect((await replay(s)).said).toEqual([[], [], [], []]);

    const changed: any[] = steps('pay');
    changed[4] = call('pay', 'pay', { amount: 12 });
    changed[6].wait = '30d';
    await s.define([{ steps: changed.slice(0, -1) }]);
    const { said, runs } = await replay(s, { last: 3 });
    expect(said[0]).toEqual([
      'would no longer call billing/tell',
      'would call billing/pay with other values',
      'would wait otherwise at the step pause',
      'would no longer ask for approval of the step pay',
      'would give another output',
    ]);
    expect(runs[0].differences[1].fields).toEqual([{ path: 'amount', before: 10, after: 12 }]);
    expect(said[1]).toEqual(
      expect.arrayContaining([
        'would now call billing/pay',
        'could not be followed past the step paid, whose event did not come in the real run',
      ]),
    );
    expect(said[2]).toContain('would no longer ask for approval of the step pay');

    expect(s.billing.calls).toHaveLength(calls);
    const stored = await world.stack.sql(
      `SELECT (SELECT count(*)::int FROM approvals WHERE workspace_id = $1) AS approvals,
       (SELECT count(*)::int FROM memory_notes n JOIN runs r ON r.id = n.run_id WHERE r.workspace_id = $1) AS notes`,
      [s.workspaceId],
    );
    expect(stored).toEqual([{ approvals: 4, notes: 0 }]);
  },
);

it.concurrent('goes past a test of whether a new call ran, and stops where its answer is read', async () => {
  const s = await world.scene({ tools: { refund: () => 'paid', ticket: () => 'opened' } });
  const main = (refunds: boolean, unless: string) => ({
    steps: [
      call('pay', 'refund', {}, { if: String(refunds) }),
      call('ticket', 'ticket', {}, { if: `!${unless}` }),
    ],
  });
  await s.run(main(false, 'has(steps.pay)'));
  await s.define([main(true, 'has(steps.pay)')]);
  const [pays, lacks] = [
    'would now call billing/refund',
    expect.stringContaining('at the step pay that the record lacks'),
  ];
  expect((await replay(s)).said).toEqual([[pays, 'would no longer call billing/ticket', lacks]]);
  await s.define([main(true, 'has(steps.pay.id)')]);
  expect((await replay(s)).said).toEqual([[pays, lacks, expect.stringContaining('past the step ticket')]]);
});

it.concurrent('finds a change that leaves every call as it was', async () => {
  const s = await world.scene({ tools: { tell: () => 'told' } });
  const server = await world.api(() => ({ status: 404 }));
  const get = { operationId: 'find', responses: { 200: { description: 'It' } } };
  const spec = { openapi: '3.0.0', info: { title: 'Shop', version: '1' }, paths: { '/order': { get } } };
  const shop = (accept?: number[]) => ({
    kind: 'api',
    name: 'shop',
    spec,
    url: server.url,
    tools: { find: { accept } },
  });
  const main = (eachCall: boolean, write: string, last: object) => ({
    steps: [
      { id: 'find', tool: 'shop/find' },
      { id: 'ask', approval: { eachCall }, steps: [{ id: 'nothing', set: { n: 1 } }] },
      call('tell', 'tell', {}, { memory: { write }, onError: 'last' }),
      { id: 'last', ...last },
    ],
  });
  await s.define([shop([404]), main(true, '{{steps.find.status}}', { code: 'throw new Error("No")' })]);
  const id = await s.start();
  await s.decideNext(id, 'approve');
  await s.ended(id);
  expect((await replay(s)).said).toEqual([[]]);

  await s.define([shop(), main(false, '{{steps.find.stauts}}', { set: { n: 'steps.find.none' } })]);
  expect((await replay(s)).said).toEqual([
    [
      'would read the reply of shop/find otherwise',
      'would no longer ask for approval of each call of the step ask',
      'would now fail at the step tell',
      'would fail for another reason at the step last',
    ],
  ]);
});

it.concurrent('follows a retry with corrections, and does not wait for a credential', async () => {
  const s = await world.scene({
    tools: { tell: () => 'told', pay: ({ to }: any) => (to === 'a' ? refuse() : 'paid') },
  });
  const main = (...more: object[]) => ({
    variables: { to: {} },
    steps: [call('tell', 'tell'), call('pay', 'pay', { to: '{{to}}' }), ...more],
  });
  const failed = await s.run(main(), { vars: { to: 'a' } });
  await s.ended(await s.retry(failed.id, { vars: { to: 'b' }, confirmed: true }));
  expect((await replay(s)).said).toEqual([[], []]);

  const { url, host, requests } = await world.api(() => ({ status: 401 }));
  const signIn = {
    type: 'oauth2',
    grant: 'authorizationCode',
    tokenUrl: url,
    authorizeUrl: url,
    clientId: 'forge',
  };
  await s.define([
    { kind: 'credential', name: 'crm', ...signIn, hosts: [host] },
    { kind: 'mcpServer', name: 'shop', url, auth: 'crm' },
    main({ id: 'ask', prompt: 'Look', tools: ['shop/*'] }),
  ]);
  expect((await replay(s, { last: 1 })).said[0]).toContain(
    'could not be followed past the step ask, whose tools could not be listed',
  );
  expect(requests).toEqual([]);
});

it.concurrent('follows items, branches, children, retries, undo and finally', async () => {
  let isDown = true;
  const s = await world.scene({
    tools: {
      book: (args: any) => ({ id: `b${args.n}` }),
      tell: () => 'told',
      slow: { handler: () => never(), readOnly: true },
      flaky: () => (isDown ? refuse() : 'fine'),
    },
  });
  const child = (word: string) => ({ name: 'child', steps: [call('tell', 'tell', { [word]: '{{input}}' })] });
  const main = (each: string) => ({
    steps: [
      call('first', 'tell', { run: '{{run.id}}' }),
      {
        id: 'all',
        each,
        steps: [
          call(
            'book',
            'book',
            { n: '{{item}}' },
            { undo: { tool: 'billing/tell', args: { undo: '{{output.id}}' } } },
          ),
        ],
      },
      {
        id: 'race',
        first: true,
        parallel: {
          slow: [call('slow', 'slow')],
          quick: [
            { id: 'nap', wait: '300ms' },
            { id: 'sub', call: 'child', input: 'hi' },
          ],
        },
      },
      call('flaky', 'flaky', {}, { retry: { attempts: 2, delay: '10ms' } }),
    ],
    finally: [call('end', 'tell', { status: '{{run.status}}', error: '{{error}}' })],
  });
  await s.define([child('said'), main('[1, 2, 3]')]);
  const failed = await s.start();
  await s.ended(failed);
  await s.cleanedUp(failed);
  isDown = false;
  const retry = await s.retry(failed, { confirmed: true });
  expect((await s.ended(retry)).visits[0]).toMatchObject({ reused: true });
  await s.cleanedUp(retry);
  const calls = s.billing.calls.length;
  expect((await replay(s)).said).toEqual([[], []]);

  await s.define([child('told'), main('[3, 1]')]);
  const { said } = await replay(s);
  const both = [
    'would no longer call billing/book',
    'would call billing/tell with other values',
    'would no longer give an item to the step all',
  ];
  expect(said.map((each: string[]) => each.toSorted())).toEqual([
    [...both, 'would no longer call billing/tell'].sort(),
    both.toSorted(),
  ]);
  expect(s.billing.calls).toHaveLength(calls);
  expect((await s.gql('{ runs(nested: true) { total } }')).runs.total).toBe(6);
});

it.concurrent(
  'reuses the replies whose requests are unchanged, and asks for the others under a cap',
  async () => {
    const s = await world.scene({
      tools: { look: { handler: () => 'found', readOnly: true }, refund: () => 'done' },
      toolOptions: { refund: { approval: true } },
      model: ({ system, prompt, toolResults }) => {
        if (toolResults.length > 0) return `Told ${toolResults.length}`;
        const amount = system.includes('generous') ? 99 : 5;
        return prompt.endsWith('again')
          ? { toolCalls: [{ name: 'look', args: { amount } }] }
          : { toolCalls: [{ name: 'look' }, { name: 'refund', args: { amount } }] };
      },
    });
    const library = new Library(s);
    await library.fill({ 'a.md': 'Refunds take five days.' });
    const agent = (instructions: string) => ({
      kind: 'agent',
      instructions,
      tools: ['billing/*'],
      knowledge: ['docs'],
    });
    await s.define([agent('Be fair.')]);
    const first = await s.chat('refunds please');
    await s.decideNext(first.id, 'approve', { args: { amount: 4 } });
    await s.ended(first.id);
    await s.ended((await s.chat('refunds again', first.conversationId)).id);
    await library.fill({ 'b.md': 'Refunds now take a month.' });
    const [asked, calls] = [s.requests.length, s.billing.calls.length];
    expect(await replay(s)).toMatchObject({
      same: 2,
      repliesReused: 4,
      repliesAsked: 0,
      spend: { capUsd: 5, costUsd: 0 },
    });

    await s.define([agent('Be generous.')]);
    for (const spendUsd of [0, 0.000001])
      expect(await replay(s, { spendUsd, last: 1 })).toMatchObject({
        passed: false,
        changed: 0,
        unknown: 1,
        said: [[expect.stringContaining('cap')]],
      });
    expect(s.requests).toHaveLength(asked);

    const report = await replay(s);
    expect(report).toMatchObject({ repliesReused: 0, repliesAsked: 3 });
    expect(report.said).toEqual([
      ['would call billing/refund with other values'],
      [
        'would call billing/look with other values',
        expect.stringContaining('record lacks'),
        expect.stringContaining('could not be followed past'),
      ],
    ]);
    const again = s.requests.slice(asked).find(({ prompt }) => prompt.endsWith('again'))!;
    expect(JSON.stringify(again.messages)).toMatch(/refunds please.*Told 2.*five days/);
    expect(JSON.stringify(again.messages)).not.toMatch(/a month|Told 1/);
    expect(s.billing.calls).toHaveLength(calls);
    expect((await s.gql(`{ runs(conversationId: "${first.conversationId}") { total } }`)).runs.total).toBe(2);
  },
);

it.concurrent(
  'leaves out the runs that its actor or its reader cannot see, and stops when cancelled',
  async () => {
    const s = await world.scene();
    const [ada, bob] = [await s.person('builder', 'ada'), await s.person('builder', 'bob')];
    await s.define([{ kind: 'agent' }]);
    expect(await replay(s)).toMatchObject({ status: 'finished', total: 0 });
    const open = (await s.ended(await s.start({ input: 'open' }))).id;
    const own = (await s.ended((await s.chat('secret', undefined, { key: ada.key })).id)).id;
    const idsIn = (report: any) => report.runs.map(({ id }: any) => id);

    expect(idsIn(await replay(s, {}, { key: bob.key }))).toEqual([open]);
    const hers = await replay(s, {}, { key: ada.key });
    expect(idsIn(hers)).toEqual([open, own]);
    const seen = await reportOf(s, hers.id, { key: bob.key });
    expect([seen.total, idsIn(seen)]).toEqual([1, [open]]);
    await expect(s.status(hers.runs[1].replayedRunId, { key: bob.key })).rejects.toThrow(
      /no such run|not found/i,
    );

    await s.define([{ kind: 'agent', variables: { needed: {} } }]);
    expect((await replay(s, { last: 1 })).said).toEqual([['would now be refused at the start']]);

    const asked = gate();
    s.answer(() => (asked.open(), never()));
    await s.define([{ kind: 'agent', instructions: 'New' }]);
    const id = await startReplay(s, { last: 1 });
    await asked;
    for (let times = 0; times < 2; times++) await s.gql(`mutation { cancelReplay(id: "${id}") { id } }`);
    const { runs, ...report } = await reportOf(s, id);
    expect(report).toMatchObject({ status: 'cancelled', passed: false, pending: 1 });
    await until(async () => (await s.status(runs[0].replayedRunId)) === 'cancelled');
  },
);
