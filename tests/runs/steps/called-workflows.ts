import { until } from '../../support/until';
import { never, type World } from '../../support/world';
import { counter } from './helpers';

const it = test.concurrent;

export function calledWorkflows(world: World): void {
  it("returns the child's output, and counts its cost", async () => {
    const s = await world.scene({ model: ({ prompt }) => `re: ${prompt}` });
    await s.define([
      {
        name: 'survey',
        role: 'utility',
        variables: { order: {} },
        steps: [{ id: 'ask', prompt: '{{order}} {{input}}' }],
      },
    ]);
    const run = await s.run({
      steps: [{ id: 'follow', call: 'survey', vars: { order: 'A1' }, input: 'hello' }],
    });
    expect(run).toMatchObject({ output: 're: A1 hello', costUsd: 0.00002, inputTokens: 10 });
    expect(run.visits[0].costUsd).toBe(0.00002);
    await expect(s.start({ name: 'survey', vars: { order: 1 } })).rejects.toThrow('is a utility');
  });

  it('ends recursion at the depth limit', async () => {
    const s = await world.scene();
    const run = await s.run({ steps: [{ id: 'again', call: 'main' }] });
    expect(run.status).toBe('failed');
    expect(run.error.message).toContain('runs may nest only 5 deep');
  });

  it('cancels the children, and the call that they have in flight', async () => {
    const s = await world.scene({ model: () => ({ text: 'so far', hang: true }), tools: { slow: never } });
    await s.define([
      { name: 'talks', steps: [{ id: 'ask', prompt: 'hi' }] },
      { name: 'works', steps: [{ id: 'do', tool: 'billing/slow' }] },
    ]);
    const ids = [];
    for (const call of ['talks', 'works'])
      ids.push(await s.begin({ steps: [{ id: 'child', call }, counter('after')] }));
    await until(() => s.requests.length === 1 && s.billing.calls.length === 1);

    for (const id of ids) {
      await s.cancel(id);
      const run = await s.read(id);
      expect(run).toMatchObject({ status: 'cancelled', path: ['child'] });
      const childId = run.visits[0].calls[0].childRun.id;
      expect(await s.status(childId)).toBe('cancelled');
      await until(async () => (await world.stack.temporal.workflow.getHandle(childId).describe()).closeTime);
    }
    await until(() => s.requests[0]!.aborted && s.billing.calls[0]!.signal.aborted);
  });

  it('takes a failed child up where it failed, when its step is retried', async () => {
    let tries = 0;
    const flaky = () => (++tries === 1 ? Promise.reject(new Error('not yet')) : 'done');
    const s = await world.scene({ tools: { pay: () => 'paid', flaky } });
    await s.define([
      {
        name: 'child',
        steps: [
          { id: 'pay', tool: 'billing/pay' },
          { id: 'ship', tool: 'billing/flaky' },
        ],
      },
    ]);
    const run = await s.run({
      steps: [{ id: 'child', call: 'child', retry: { attempts: 2, delay: '10ms' } }],
    });
    expect(run).toMatchObject({ status: 'succeeded', output: 'done' });
    expect(s.received('pay')).toHaveLength(1);
  });
}
