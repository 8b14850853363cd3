import { continuedAsNew, crowdHistory } from '../support/history';
import { until } from '../support/until';
import { gate, useWorld } from '../support/world';

const world = useWorld();
const it = test.concurrent;
const TEN_MINUTES = 600_000;

it(
  'finishes a loop of 2,000 steps',
  async () => {
    const s = await world.scene();
    const count = {
      id: 'count',
      set: { n: 'has(steps.count) ? steps.count.n + 1 : 1' },
      goto: { to: 'count', if: 'visits < 2000' },
    };
    const id = await s.begin({ limits: { maxSteps: 2000 }, steps: [count] });
    await until(() =>
      world.stack.temporal.workflow
        .getHandle(id)
        .result()
        .then(
          () => true,
          () => false,
        ),
    );
    expect(await s.read(id)).toMatchObject({ status: 'succeeded', output: { n: 2000 }, visitCount: 2000 });
    expect(await continuedAsNew(world.stack, id)).toBe(true);
  },
  TEN_MINUTES,
);

describe('continuing as new', () => {
  /** A tool that holds call number `at` until the history is due to be left behind. */
  async function crowdedAt(at: number, model?: Parameters<typeof world.scene>[0]) {
    const crowded = gate();
    const s = await world.scene({
      ...model,
      tools: { work: async ({ n }) => (n === at && (await crowded), n) },
    });
    const crowd = async (id: string) => {
      await until(() => s.received('work').some(({ n }) => n === at));
      await crowdHistory(world.stack, id);
      crowded.open();
    };
    return { s, crowd };
  }

  it('inside a fan-out does each item once', async () => {
    const { s, crowd } = await crowdedAt(2);
    const items = [0, 1, 2, 3, 4, 5];
    const id = await s.begin({
      steps: [{ id: 'all', each: items, concurrency: 1, tool: 'billing/work', args: { n: '{{item}}' } }],
    });
    await crowd(id);
    expect((await s.ended(id)).output.map(({ output }: any) => output)).toEqual(items);
    expect(s.received('work')).toEqual(items.map((n) => ({ n })));
    expect(await continuedAsNew(world.stack, id)).toBe(true);
  });

  it('inside a tool loop makes each call once', async () => {
    const { s, crowd } = await crowdedAt(1, {
      model: ({ toolResults }) =>
        toolResults.length === 4
          ? toolResults.join()
          : { toolCalls: [{ name: 'work', args: { n: toolResults.length } }] },
    });
    const id = await s.begin({ kind: 'agent', tools: ['billing/work'] });
    await crowd(id);
    expect((await s.ended(id)).output).toBe('0,1,2,3');
    expect([s.requests.length, s.billing.calls.length]).toEqual([5, 4]);
    expect(await continuedAsNew(world.stack, id)).toBe(true);
  });

  it('waits for an open child', async () => {
    const s = await world.scene();
    await s.define([{ name: 'child', steps: [{ id: 'ask', approval: true }] }]);
    const id = await s.begin({
      steps: [
        { id: 'child', call: 'child' },
        { id: 'after', set: { by: 'previous.by' } },
      ],
    });
    const [approval] = await s.pending(id);
    await crowdHistory(world.stack, id);
    await s.decide(approval.id, 'approve');
    expect((await s.ended(id)).output).toEqual({ by: 'operator' });
    expect(await continuedAsNew(world.stack, id)).toBe(true);
  });

  it('lets go of the children of a list, so that one which waits for a person holds up no other', async () => {
    const { s, crowd } = await crowdedAt(2);
    await s.define([
      {
        name: 'child',
        steps: [
          { id: 'work', tool: 'billing/work', args: { n: '{{input}}' }, stop: { if: 'input > 0' } },
          { id: 'ask', approval: true },
          { id: 'end', set: { late: true } },
        ],
      },
    ]);
    const all = { id: 'all', each: [0, 1, 2, 3], concurrency: 2, call: 'child', input: '{{item}}' };
    const handle = (id: string) => world.stack.temporal.workflow.getHandle(id);
    /** Until only the first child is left, which the parent no longer holds. */
    const reachLast = async (id: string) => {
      const [approval] = await s.pending(id);
      const left = `SELECT FROM run_visits WHERE run_id = $1 AND item > 0 AND ended_at IS NULL`;
      await until(async () => !(await world.stack.database.finds(left, [id])));
      await until(() =>
        world.stack.database.finds('SELECT FROM runs WHERE id = $1 AND wakes_parent', [approval.runId]),
      );
      return approval;
    };

    const id = await s.begin({ steps: [{ ...all, timeout: '1h' }] });
    await crowd(id);
    await s.decide((await reachLast(id)).id, 'approve');
    expect((await s.ended(id)).output.map(({ output }: any) => output)).toEqual([{ late: true }, 1, 2, 3]);
    expect([s.billing.calls.length, await continuedAsNew(world.stack, id)]).toEqual([4, true]);

    const cancelled = await s.begin({ steps: [{ ...all, each: [0] }] });
    await s.pending(cancelled);
    await crowdHistory(world.stack, cancelled);
    const { runId: child } = await reachLast(cancelled);
    await s.cancel(cancelled);
    await until(async () => (await handle(child).describe()).closeTime);
    expect(await s.status(child)).toBe('cancelled');
  });

  it("keeps a pending approval and the run's deadline", async () => {
    const s = await world.scene();
    const id = await s.begin({ limits: { timeout: '1h' }, steps: [{ id: 'ask', approval: true }] });
    const [approval] = await s.pending(id);
    const workflow = world.stack.temporal.workflow.getHandle(id);
    const deadline = async () => {
      const [started] = (await workflow.fetchHistory()).events!;
      return JSON.parse(
        Buffer.from(started!.workflowExecutionStartedEventAttributes!.input!.payloads![0]!.data!).toString(),
      ).deadline;
    };
    const before = await deadline();
    await crowdHistory(world.stack, id);
    await until(() => continuedAsNew(world.stack, id));
    expect(await deadline()).toBe(before);
    expect(before).toBeGreaterThan(Date.now());

    await s.decide(approval.id, 'approve');
    expect((await s.ended(id)).status).toBe('succeeded');
  });
});
