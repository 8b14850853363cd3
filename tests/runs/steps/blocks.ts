import { until } from '../../support/until';
import { gate, never, type World } from '../../support/world';
import { counter, echo } from './helpers';

const it = test.concurrent;

const call = (id: string, args: object = {}) => ({ id, tool: `billing/${id}`, args });
const fail = () => Promise.reject(new Error('no seats'));

export function blocks(world: World): void {
  it('skips a step whose `if` is false, with its approval, stop and goto', async () => {
    const s = await world.scene();
    const run = await s.run({
      steps: [
        counter('turn'),
        { id: 'never', if: 'false', approval: true, stop: { status: 'failed' }, goto: 'turn' },
        { id: 'odd', if: 'steps.turn.n % 2 == 1', set: { seen: 'visits', after: 'previous.n' } },
        { id: 'again', set: { ran: 'has(steps.never)' }, goto: { to: 'turn', if: 'steps.turn.n < 3' } },
        { id: 'last', if: 'steps.odd.seen > 2', set: { wrong: true } },
      ],
    });
    expect(run).toMatchObject({ status: 'succeeded', output: { ran: false } });
    const odd = run.visits.filter(({ stepId }: any) => stepId === 'odd');
    expect(odd.map(({ status, output }: any) => [status, output])).toEqual([
      ['succeeded', { seen: 1, after: 1 }],
      ['skipped', null],
      ['succeeded', { seen: 2, after: 3 }],
    ]);
    expect(run.visits.at(-1)).toMatchObject({ status: 'skipped', conditions: [{ kind: 'if', held: false }] });
  });

  it('runs nested blocks and branches on the values around them, and shows them only within their run', async () => {
    const s = await world.scene({ model: ({ prompt }) => `said ${prompt}`, tools: { note: echo } });
    await s.define([{ name: 'helper', steps: [{ id: 'double', set: { n: 'input * 2' } }] }]);
    const inner = [
      { id: 'first', set: { n: 'item', before: 'previous.base' }, stop: { if: 'item == 3' } },
      {
        id: 'both',
        parallel: {
          say: [{ id: 'ask', prompt: '{{who}} {{item}} {{steps.base.base}}' }],
          sum: [
            { id: 'called', call: 'helper', input: '{{steps.first.n}}' },
            { ...call('note', { n: '{{item}}', run: '{{run.id}}' }), each: '[item, previous.n]' },
            { id: 'total', set: { n: 'steps.called.n + item' } },
          ],
        },
      },
    ];
    const { email } = await s.person('admin');
    const run = await s.run({
      variables: { who: 'Ann' },
      notify: [{ to: email, on: ['finished'] }],
      steps: [
        { id: 'base', set: { base: 10, last: 'lastRun == null' } },
        { id: 'all', each: [1, 2, 3], steps: inner },
      ],
    });
    expect(run.error).toBeNull();
    expect(run.output.map(({ output }: any) => output)).toEqual([
      { say: 'said Ann 1 10', sum: { n: 3 } },
      { say: 'said Ann 2 10', sum: { n: 6 } },
      { n: 3, before: 10 },
    ]);
    expect(
      s
        .received('note')
        .map(({ n }) => n)
        .sort(),
    ).toEqual([1, 2, 2, 4]);
    expect(new Set(s.received('note').map((args) => args.run))).toEqual(new Set([run.id]));
    expect(run.costUsd).toBeGreaterThan(0);
    expect(run.visits[1].costUsd).toBe(run.costUsd);

    const lists = await s.gql(
      `query ($id: ID!) { top: runs { total } of: runs(of: "main") { total } nested: runs(nested: true) { total }
        under: runs(parentId: $id) { nodes { name parentId } } definition(name: "main", kind: workflow) { lastRun { id } }
        run(id: $id) { steps { stepId visitCount } stepVisits(stepId: "ask") { runId } parts { nodes { ownerId } } } }`,
      { id: run.id },
    );
    expect([lists.top, lists.of, lists.nested].map(({ total }) => total)).toEqual([1, 1, 3]);
    expect(lists.under.nodes).toEqual(Array(2).fill({ name: 'helper', parentId: run.id }));
    expect(lists.definition.lastRun.id).toBe(run.id);
    expect(lists.run.parts.nodes).toEqual(Array(7).fill({ ownerId: run.id }));
    expect(lists.run.steps).toContainEqual({ stepId: 'first', visitCount: 3 });
    await expect(s.cancel(lists.run.stepVisits[0].runId)).rejects.toThrow(`Cancel that instead: ${run.id}`);
    const told = 'SELECT FROM notices WHERE workspace_id = $1 AND run_id <> $2';
    expect(await world.stack.database.finds(told, [s.workspaceId, run.id])).toBe(false);

    const { stdout } = await world.stack.cli(['runs', 'get', run.id], { env: { FORGE_API_KEY: s.key } });
    expect(stdout).toMatch(/· item 2: both +succeeded[^]*· · sum: total +succeeded/);
  });

  it('lets a call that has left finish when another branch fails, stops the rest, and retries only what is left', async () => {
    const [slow, failing] = [gate(), gate()];
    let seats = false;
    const s = await world.scene({
      tools: {
        slow: () => slow.then(() => 'made'),
        next: echo,
        seat: () => (seats ? 'seat' : failing.then(fail)),
      },
    });
    const steps = (seat: object) => [
      {
        id: 'make',
        parallel: {
          a: [call('slow'), call('next', { of: '{{steps.slow}}' })],
          b: [{ id: 'ask', approval: true }],
          c: [{ id: 'look', set: { n: 1 } }, call('seat', seat)],
          d: [{ id: 'quick', set: { n: 2 } }],
        },
      },
    ];
    const id = await s.begin({ steps: steps({}) });
    const [asked] = await s.pending(id);
    expect((await s.read(id)).waitingFor).toMatchObject([{ kind: 'approval', stepId: 'ask' }]);
    await until(() => s.billing.calls.length === 2);
    await until(async () => (await s.read(id)).visits[0].calls[3].status === 'succeeded');
    failing.open();
    await until(async () => (await s.approval(asked.id)).status === 'withdrawn');
    expect(await s.status(id)).toBe('running');
    slow.open();
    expect((await s.ended(id)).error).toEqual({
      code: 'tool_error',
      message: expect.stringMatching(/^Step make: Branch c: Step seat: .*no seats/),
    });
    expect(s.received('next')).toEqual([]);

    seats = true;
    await s.define([{ steps: steps({ plan: '{{steps.look.n}}' }) }]);
    const again = await s.retry(id, { currentVersion: true });
    await s.decideNext(again);
    expect((await s.ended(again)).output).toMatchObject({ a: { of: 'made' }, c: 'seat', d: { n: 2 } });
    expect(s.received('seat')).toEqual([{}, { plan: 1 }]);
    expect(s.received('slow')).toHaveLength(1);

    await expect(s.retry(again, { from: 'next' })).rejects.toThrow(
      'from make can repeat a call that was already made: billing/next.',
    );
    expect((await s.ended(await s.retry(again, { from: 'next', confirmed: true }))).status).toBe('succeeded');
    expect(s.billing.calls.map(({ name }) => name).sort()).toEqual(['next', 'next', 'seat', 'seat', 'slow']);
  });

  it('takes up a failed block where it failed, by its own retry and by the run’s, item by item', async () => {
    const refused = new Map([
      [1, 1],
      [2, 2],
    ]);
    const check = ({ n }: any) =>
      (refused.get(n) ?? 0) > 0 ? (refused.set(n, refused.get(n)! - 1), fail()) : 'fine';
    const s = await world.scene({ tools: { pay: echo, check } });
    const steps = [call('pay', { n: '{{item}}' }), call('check', { n: '{{steps.pay.n}}' })];
    const retry = { attempts: 2, delay: '10ms' };
    const failed = await s.run({ steps: [{ id: 'all', each: [1, 2, 3], concurrency: 1, retry, steps }] });
    expect(failed.error.message).toMatch(/^Step all: Item 2 of 3: Step check: /);
    const run = await s.ended(await s.retry(failed.id));
    expect(run.output.map(({ output }: any) => output)).toEqual(['fine', 'fine', 'fine']);
    expect(s.received('pay')).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }]);
    expect(s.received('check').map(({ n }) => n)).toEqual([1, 1, 2, 2, 2, 3]);
  });

  it('gives a race to the first branch that succeeds, and fails it only when all have failed', async () => {
    const s = await world.scene({ tools: { seat: fail } });
    const race = (parallel: object) => ({ steps: [{ id: 'race', first: true, parallel }] });
    const id = await s.begin(
      race({
        broken: [call('seat')],
        person: [{ id: 'ask', approval: true }],
        alert: [1, 2].map((n) => ({ id: `clear${n}`, wait: { event: 'resolved' } })),
      }),
    );
    const [asked] = await s.pending(id);
    await s.signal(id, 'resolved', 'one');
    await s.signal(id, 'resolved', 'two');
    expect((await s.ended(id)).output).toEqual({ alert: 'two' });
    expect((await s.approval(asked.id)).status).toBe('withdrawn');

    const lost = await s.begin(race({ broken: [call('seat')], person: [{ id: 'ask', approval: true }] }));
    await s.decideNext(lost, 'reject');
    expect((await s.ended(lost)).error.message).toMatch(
      /Branch broken: .* Branch person: Step ask: Rejected by/,
    );
  });

  it('leaves the call that a race’s loser has in flight on record as unknown, and sends no more of that branch', async () => {
    const s = await world.scene({ tools: { slow: never, next: echo } });
    const parallel = {
      loser: [call('slow'), call('next')],
      winner: [{ id: 'clear', wait: { event: 'resolved' } }],
    };
    const id = await s.begin({ steps: [{ id: 'race', first: true, parallel }] });
    await until(() => s.billing.calls.length === 1);
    await s.signal(id, 'resolved', 'won');
    const run = await s.ended(id);
    expect(run.output).toEqual({ winner: 'won' });
    const loser = run.visits[0].calls.find(({ name }: any) => name === 'loser');
    expect(await s.read(loser.childRun.id)).toMatchObject({
      status: 'cancelled',
      visits: [{ stepId: 'slow', calls: [{ status: 'unknown', sends: 1 }] }],
    });
    await s.pending(id, 0);
    expect(s.billing.calls.map(({ name }) => name)).toEqual(['slow']);
  });

  it('holds blocks to approvals, cancellation, time-outs, the spend cap and trust', async () => {
    const s = await world.scene({ model: () => 'ok', tools: { pay: echo } });
    const within = (steps: object[], fields: object = {}) => ({ steps: [{ id: 'block', steps, ...fields }] });

    const asking = await s.begin(within([call('pay')], { each: [1, 2], approval: { eachCall: true } }));
    const first = await s.decideNext(asking);
    expect(first.previews).toEqual([1, 2].map((item) => ({ steps: ['pay (billing/pay)'], item })));
    const calls = await s.pending(asking, 2);
    await s.waiting(asking);
    const told = `SELECT count(*) FROM notices WHERE workspace_id = $1 AND event = 'waiting' HAVING count(*) = 2`;
    expect(await world.stack.database.finds(told, [s.workspaceId])).toBe(true);
    await s.cancel(asking);
    for (const { id } of calls) expect((await s.approval(id)).status).toBe('withdrawn');

    const rejected = await s.begin(within([{ ...call('pay'), approval: true }]));
    await s.decideNext(rejected, 'reject');
    expect((await s.ended(rejected)).status).toBe('rejected');

    const naps = { a: [{ id: 'nap', wait: '1h' }], b: [{ id: 'ask', approval: true }] };
    const late = await s.run({ steps: [{ id: 'both', parallel: naps, timeout: '200ms' }] });
    expect(late.error.code).toBe('timeout');

    const capped = await s.run({ ...within([{ id: 'ask', prompt: 'Hi' }]), limits: { spendUsd: 0.0000001 } });
    expect(capped.error.code).toBe('spend_cap');

    await s.define([{ name: 'theirs', ...within([call('pay')]) }], (await s.person('builder')).key);
    expect((await s.ended(await s.start({ name: 'theirs' }))).error.code).toBe('not_allowed');
    expect([s.received('pay'), s.prompts]).toEqual([[], []]);
  });
}
