import { until } from '../../support/until';
import { gate, never, type World } from '../../support/world';
import { echo } from './helpers';

const it = test.concurrent;

const fail = () => Promise.reject(new Error('no seats'));
const make = (id: string, name: string = id, undo: object = {}) => ({
  id,
  tool: 'billing/make',
  args: { name },
  undo: { tool: 'billing/remove', args: { id: '{{output.id}}' }, ...undo },
});
const report = {
  id: 'report',
  tool: 'billing/report',
  args: { status: '{{run.status}}', error: '{{error}}' },
};
const tools = () => {
  let made = 0;
  return { make: ({ name }: any) => ({ id: `${name}-${++made}` }), remove: echo, report: echo, seat: fail };
};
const CANCEL = 'mutation ($id: ID!) { cancelRun(id: $id, undo: true) { status } }';

export function undoAndFinally(world: World): void {
  it('undoes what succeeded, latest first and past a failure, tells its actor, and reuses nothing that was undone', async () => {
    let seats = false;
    const s = await world.scene({
      tools: {
        ...tools(),
        remove: ({ id }: any) => (id.startsWith('y') ? fail() : 'gone'),
        seat: () => (seats ? 'seat' : fail()),
        look: echo,
      },
    });
    const failed = await s.run({
      steps: [
        { id: 'look', tool: 'billing/look' },
        make('a', 'a', { approval: true }),
        { id: 'block', each: ['x', 'y'], concurrency: 1, steps: [make('inner', '{{item}}')] },
        { ...make('skipped'), if: 'false' },
        { ...make('many', '{{item}}', { args: { id: '{{item}}:{{output.id}}' } }), each: ['m'] },
        { ...make('seat'), tool: 'billing/seat' },
      ],
      finally: [{ id: 'wrap', steps: [{ ...report, args: { ...report.args, last: '{{previous}}' } }] }],
    });
    const [asked] = await s.pending(failed.id);
    expect(asked).toMatchObject({ stepId: 'a.undo', args: { id: 'a-1' } });
    await expect(s.retry(failed.id)).rejects.toThrow('still cleaning up');
    await s.decide(asked.id, 'approve');
    const cleanup = await s.cleanedUp(failed.id);
    expect(cleanup.error).toEqual({
      code: 'undo_failed',
      message: expect.stringMatching(/^The step inner was not undone: .*no seats/),
    });
    expect(s.received('remove').map(({ id }) => id)).toEqual(['m:m-4', 'y-3', 'x-2', 'a-1']);
    expect(s.received('report')).toEqual([
      { status: 'failed', error: failed.error.message, last: [expect.objectContaining({ item: 'm' })] },
    ]);
    expect(await s.read(failed.id)).toMatchObject({ status: 'failed', error: failed.error });
    await until(async () => {
      const { notifications } = await s.gql('{ notifications { nodes { title } } }');
      return notifications.nodes.some(({ title }: any) => title === 'main could not clean up');
    });

    seats = true;
    await expect(s.retry(failed.id, { from: 'seat' })).rejects.toThrow('The step a was undone');
    const plan = 'query ($id: ID!) { retryPlan(id: $id) { stepId sideEffects { tool args } } }';
    expect((await s.gql(plan, { id: failed.id })).retryPlan).toEqual({
      stepId: 'a',
      sideEffects: [{ tool: 'billing/make', args: { name: 'y' } }],
    });
    const again = await s.ended(await s.retry(failed.id, { confirmed: true }));
    expect(again.visits.slice(0, 2)).toMatchObject([
      { reused: true },
      { reused: false, output: { id: 'a-5' } },
    ]);
    expect((await s.cleanedUp(again.id)).path).toEqual(['wrap']);
    expect(s.received('report')[1]).toMatchObject({ status: 'succeeded', error: '' });
  });

  it('undoes a cancelled run only when asked, also later, and what a retry took over from it', async () => {
    const s = await world.scene({ tools: tools() });
    const steps = [{ id: 'block', steps: [make('a'), { id: 'ask', approval: true }] }];
    await s.define([{ steps, finally: [report] }]);
    const cancelled = async () => {
      const id = await s.start();
      await s.pending(id);
      await s.cancel(id);
      expect((await s.cleanedUp(id)).path).toEqual(['report']);
      return id;
    };

    const first = await cancelled();
    expect([s.received('remove'), s.received('report')[0].status]).toEqual([[], 'cancelled']);
    const { stdout } = await world.stack.cli(['runs', 'cancel', first, '--undo'], {
      env: { FORGE_API_KEY: s.key },
    });
    expect(stdout).toContain('Its undo and finally');
    await s.gql(CANCEL, { id: first });
    expect((await s.cleanedUp(first)).path).toEqual(['a.undo']);

    const second = await cancelled();
    const retry = await s.retry(second);
    await s.pending(retry);
    await expect(s.gql(CANCEL, { id: second })).rejects.toThrow('a retry has built on');
    await s.decideNext(retry, 'reject');
    expect((await s.ended(retry)).status).toBe('rejected');
    expect((await s.cleanedUp(retry)).path).toEqual(['a.undo', 'report']);
    expect(s.received('remove')).toEqual([{ id: 'a-1' }, { id: 'a-2' }]);

    // The step was undone by another try, so this one does it anew.
    await s.pending(await s.retry(second));
    expect(s.received('make')).toHaveLength(3);
  });

  it('asks about a step whose outcome is unknown, and undoes it with the output that a person gives', async () => {
    const s = await world.scene({ tools: { ...tools(), make: never } });
    const id = await s.begin({ steps: [{ id: 'both', parallel: { a: [make('a')], b: [make('b')] } }] });
    await until(() => s.billing.calls.length === 2);
    await s.gql(CANCEL, { id });
    const [asked] = await s.pending(id);
    expect(asked.message).toMatch(/^Nobody knows whether the step [ab] was carried out: .*billing\/make/);
    await s.decide(asked.id, 'reject');
    await s.decideNext(id, 'approve', { values: { output: '{"id": "found"}' } });
    const cleanup = await s.cleanedUp(id);
    expect(cleanup.status).toBe('succeeded');
    expect(cleanup.visits.map(({ status }: any) => status)).toEqual([
      'rejected',
      'skipped',
      'succeeded',
      'succeeded',
    ]);
    expect(s.received('remove')).toEqual([{ id: 'found' }]);
  });

  it('has a caller wait for the clean-up of what it called, and the next queued run for its own', async () => {
    const [removing, reporting] = [gate(), gate()];
    let seats = 0;
    const s = await world.scene({
      tools: {
        ...tools(),
        remove: () => removing.then(() => 'gone'),
        seat: () => (++seats > 1 ? 'seat' : fail()),
        report: () => reporting.then(() => 'ok'),
      },
    });
    await s.define([
      { name: 'helper', steps: [make('a'), { id: 'seat', tool: 'billing/seat' }] },
      {
        steps: [{ id: 'called', call: 'helper', retry: { attempts: 2, delay: '10ms' } }],
        finally: [report],
        limits: { concurrency: 1 },
      },
    ]);
    const [first, second] = [await s.start(), await s.start()];
    await until(() => s.received('remove').length === 1);
    expect((await s.read(first)).visits[0]).toMatchObject({ attempt: 1, calls: [{ status: 'started' }] });
    removing.open();
    expect((await s.ended(first)).output).toBe('seat');
    await until(() => s.received('report').length === 1);
    expect((await s.read(second)).waitingFor.map(({ kind }: any) => kind)).toContain('turn');
    reporting.open();
    await s.ended(second);
    await s.cleanedUp(second);
    expect(s.billing.calls.map(({ name }) => name).join(' ')).toBe(
      'make seat remove make seat report make seat report',
    );
  });

  it('undoes a called run, a block and branches that finish as another branch fails', async () => {
    const [making, failing] = [gate(), gate()];
    const s = await world.scene({
      tools: {
        ...tools(),
        make: ({ name }: any) => making.then(() => ({ id: name })),
        seat: () => failing.then(fail),
      },
    });
    const bare = (id: string) => ({ ...make(id), undo: undefined });
    const { undo } = make('any');
    const parallel = {
      a: [{ id: 'called', call: 'helper', undo }],
      b: [{ id: 'outer', steps: [{ id: 'inner', steps: [bare('nested')] }], undo }],
      c: [
        { id: 'fork', parallel: { x: [bare('forked')] }, undo: { ...undo, args: { id: '{{output.x.id}}' } } },
      ],
      d: [{ id: 'seat', tool: 'billing/seat' }],
      e: [{ id: 'ask', approval: true }],
    };
    await s.define([{ name: 'helper', steps: [bare('account')] }, { steps: [{ id: 'all', parallel }] }]);
    const id = await s.start();
    const [asked] = await s.pending(id);
    await until(() => s.received('make').length === 3);
    failing.open();
    await until(async () => (await s.approval(asked.id)).status === 'withdrawn');
    making.open();
    expect((await s.ended(id)).error.message).toMatch(/^Step all: Branch d: /);
    expect((await s.cleanedUp(id)).status).toBe('succeeded');
    expect(
      s
        .received('remove')
        .map((args) => args.id)
        .sort(),
    ).toEqual(['account', 'forked', 'nested']);
  });

  it('undoes a called run that had succeeded, though its caller was cancelled before it went on', async () => {
    const s = await world.scene({ tools: tools() });
    await s.define([
      { name: 'helper', steps: [make('a')], finally: [{ id: 'ask', approval: true }] },
      { steps: [{ id: 'called', call: 'helper', undo: make('any').undo }] },
    ]);
    const id = await s.start();
    await s.pending(id);
    await s.gql(CANCEL, { id });
    expect((await s.cleanedUp(id)).path).toEqual(['called.undo']);
    expect(s.received('remove')).toEqual([{ id: 'a-1' }]);
  });

  it('asks about the undo of a step in a block that has `eachCall`', async () => {
    const s = await world.scene({ tools: tools() });
    const inner = { id: 'inner', steps: [make('a')] };
    const id = await s.begin({
      steps: [
        { id: 'block', approval: { eachCall: true }, steps: [inner] },
        make('b'),
        { id: 'seat', tool: 'billing/seat' },
      ],
    });
    await s.decideNext(id);
    await s.decideNext(id);
    await s.ended(id);
    const [asked] = await s.pending(id);
    expect([asked.stepId, s.received('remove')]).toEqual(['a.undo', [{ id: 'b-2' }]]);
    await s.decide(asked.id, 'approve');
    await s.cleanedUp(id);
    expect(s.received('remove')).toEqual([{ id: 'b-2' }, { id: 'a-1' }]);
  });

  it('waits for a new event when a retry goes back before the wait in a block, and undoes nothing of a try that succeeded', async () => {
    let seats = false;
    const s = await world.scene({ tools: { ...tools(), seat: () => (seats ? 'seat' : fail()) } });
    const signed = { id: 'signed', wait: { event: 'signed' } };
    const seat = { id: 'seat', tool: 'billing/seat', args: { by: '{{steps.signed}}' } };
    const sign = async (id: string, by: string) => {
      await s.waiting(id);
      await s.signal(id, 'signed', by);
      return s.ended(id);
    };
    const first = await s.begin({ steps: [{ id: 'block', steps: [make('b'), signed, seat] }] });
    await sign(first, 'Bo');
    await s.cleanedUp(first);
    seats = true;
    const again = await sign(await s.retry(first), 'Cy');
    expect(again.status).toBe('succeeded');

    seats = false;
    const fromSeat = await s.ended(await s.retry(again.id, { from: 'seat', confirmed: true }));
    const { run } = await s.gql('query ($id: ID!) { run(id: $id) { cleanups { id } } }', { id: fromSeat.id });
    expect([fromSeat.status, run.cleanups]).toEqual(['failed', []]);

    const fromBlock = await sign(await s.retry(again.id, { from: 'block', confirmed: true }), 'Di');
    await s.cleanedUp(fromBlock.id);
    expect(s.received('seat').map(({ by }) => by)).toEqual(['Bo', 'Cy', 'Cy', 'Di']);
    expect(s.received('remove').map(({ id }) => id)).toEqual(['b-1', 'b-3']);
  });
}
