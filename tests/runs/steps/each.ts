import { until } from '../../support/until';
import { gate, type World } from '../../support/world';

const it = test.concurrent;

export function each(world: World): void {
  const failOn3 = ({ n }: any) => (n === 3 ? Promise.reject(new Error('no 3')) : n * 10);
  const step = { id: 'all', each: [1, 2, 3, 4, 5], tool: 'billing/work', args: { n: '{{item}}' } };

  it('keeps to its concurrency and returns results in order', async () => {
    const gates = [gate(), gate(), gate(), gate(), gate()];
    let active = 0;
    let most = 0;
    const work = async ({ n }: any) => {
      most = Math.max(most, ++active);
      await gates[n - 1];
      active--;
      return n * 10;
    };
    const s = await world.scene({ tools: { work } });
    const id = await s.begin({ steps: [{ ...step, concurrency: 2 }] });
    // The first item stays open while the others pass it.
    for (const n of [2, 3, 4, 5, 1]) {
      await until(() => active === (n === 1 ? 1 : 2) && s.received('work').some((args) => args.n === n));
      gates[n - 1]!.open();
    }
    const { output } = await s.ended(id);
    expect(output).toEqual(
      [1, 2, 3, 4, 5].map((item) => ({ item, status: 'succeeded', output: item * 10, error: null })),
    );
    expect(most).toBe(2);
  });

  it('goes on past a failed item when told to', async () => {
    const s = await world.scene({ tools: { work: failOn3 } });
    const run = await s.run({ steps: [{ ...step, onItemError: 'continue' }] });
    expect(run.output[2]).toEqual({ item: 3, status: 'failed', output: null, error: 'no 3' });
    expect(run.visits[0].itemCounts).toEqual([
      { status: 'failed', count: 1 },
      { status: 'succeeded', count: 4 },
    ]);
  });

  it('stops at a failed item, and a retry redoes only what did not succeed', async () => {
    const tools = { work: failOn3 as (args: any) => unknown };
    const s = await world.scene({ tools });
    const failed = await s.run({ steps: [{ ...step, concurrency: 1 }] });
    expect(failed.error).toMatchObject({ code: 'item_failed', message: expect.stringContaining('no 3') });
    tools.work = ({ n }: any) => n * 10;
    const retried = await s.ended(await s.retry(failed.id));
    expect(retried.output.map((item: any) => item.output)).toEqual([10, 20, 30, 40, 50]);
    expect(s.received('work').map(({ n }) => n)).toEqual([1, 2, 3, 3, 4, 5]);
  });

  it('gives an empty list for an empty list', async () => {
    const s = await world.scene();
    const run = await s.run({ steps: [{ id: 'all', each: '{{input}}', prompt: '{{item}}' }] }, { input: [] });
    expect(run).toMatchObject({ status: 'succeeded', output: [] });
  });
}
