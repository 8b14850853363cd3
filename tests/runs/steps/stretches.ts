import { activitiesOf } from '../../support/history';
import { until } from '../../support/until';
import { gate, type World } from '../../support/world';
import { counter } from './helpers';

const it = test.concurrent;
const upTo = (count: number) => Array.from({ length: count }, (_, n) => n);

export function stretches(world: World): void {
  it('does steps in a row in one activity, and hands every jump and the limit of steps back', async () => {
    const s = await world.scene();
    const steps = upTo(20).map((n) => ({ id: `s${n}`, set: { visits: 'visits' } }));
    const { id, path, visits, error } = await s.run({
      limits: { maxSteps: 35 },
      steps: [...steps, { ...counter('back'), goto: 's0' }],
    });
    const ids = steps.map((step) => step.id);
    expect([path, error.code]).toEqual([[...ids, 'back', ...ids.slice(0, 14)], 'step_limit']);
    expect(visits.at(-1).output).toEqual({ visits: 2 });

    const activities = await activitiesOf(world.stack, id);
    expect(activities.filter((summary) => summary === 'Step s0')).toHaveLength(2);
    expect(activities.length).toBeLessThan(path.length);
  });

  it('retries, times out and waits in a step that it came to from another', async () => {
    const s = await world.scene();
    s.answer(({ prompt }) => {
      const isFirst = s.prompts.filter((each) => each === prompt).length === 1;
      return !isFirst ? prompt : prompt === 'flaky' ? { status: 500 } : { text: 'half', hang: true };
    });
    const retry = { attempts: 5, delay: '10ms' };
    const id = await s.begin({
      steps: [
        counter('a'),
        { id: 'flaky', prompt: 'flaky', retry },
        { id: 'slow', prompt: 'slow', timeout: '3s', retry },
        { id: 'ask', approval: true },
        counter('b'),
      ],
    });
    await s.decideNext(id);
    const { path, visits, status } = await s.ended(id);
    expect([status, path]).toEqual(['succeeded', ['a', 'flaky', 'slow', 'ask', 'b']]);
    expect([visits[1].attempt, visits[2].calls[0].error.code]).toEqual([2, 'timeout']);
  });

  it('begins no step after a cancellation', async () => {
    const answer = gate<string>();
    const s = await world.scene({ tools: { first: () => answer, second: () => 'sent' } });
    const id = await s.begin({ steps: ['first', 'second'].map((id) => ({ id, tool: `billing/${id}` })) });
    await until(() => s.billing.calls.length === 1);
    await s.cancel(id);
    answer.open('late');
    await until(async () => (await world.stack.temporal.workflow.getHandle(id).describe()).closeTime);
    expect([(await s.read(id)).path, s.received('second')]).toEqual([['first'], []]);
  });

  it('does the short items of a list many to an activity, each once', async () => {
    const s = await world.scene();
    const items = upTo(200);
    const { id, output } = await s.run({
      steps: [{ id: 'all', each: items, concurrency: 2, set: { n: 'item * 2' } }],
    });
    expect(output.map((item: any) => item.output.n)).toEqual(items.map((n) => n * 2));
    expect((await activitiesOf(world.stack, id)).length).toBeLessThan(items.length);
    const ends = `SELECT FROM run_events WHERE run_id = $1 AND event->>'type' = 'step.status' AND event->>'status' = 'succeeded'`;
    expect(await world.stack.sql(ends, [id])).toHaveLength(items.length + 1);
  });

  it('begins no item that it was given once another has failed', async () => {
    const [reached, failed] = [gate<number>(), gate()];
    let calls = 0;
    // By then each lane has been given items to go on to. One is held while the other fails.
    const work = async ({ n }: any) => {
      const call = ++calls;
      if (call === 8) await (reached.open(n), failed);
      if (call === 9) throw new Error('no');
      return n;
    };
    const s = await world.scene({ tools: { work } });
    const step = { id: 'all', each: upTo(60), concurrency: 2, tool: 'billing/work', args: { n: '{{item}}' } };
    const id = await s.begin({ steps: [step] });
    await reached;
    await until(() =>
      world.stack.database.finds(`SELECT FROM run_visits WHERE run_id = $1 AND status = 'failed'`, [id]),
    );
    // The workflow has heard of it too.
    const workflow = world.stack.temporal.workflow.getHandle(id);
    await until(async () => (await workflow.describe()).raw.pendingActivities?.length === 1);
    failed.open();
    expect([(await s.ended(id)).error.code, calls]).toEqual(['item_failed', 9]);
  });
}
