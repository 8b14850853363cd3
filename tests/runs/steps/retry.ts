import type { World } from '../../support/world';

const it = test.concurrent;

export function retryFromAStep(world: World): void {
  const steps = [
    { id: 'think', prompt: 'think' },
    { id: 'pay', tool: 'billing/pay', args: { note: '{{steps.think}}' } },
    { id: 'write', prompt: 'write {{steps.think}} {{steps.pay}}' },
  ];

  it('reuses earlier outputs and pays for none of them again', async () => {
    const s = await world.scene({
      model: ({ prompt }) => (prompt === 'think' ? 'idea' : { status: 400 }),
      tools: { pay: () => 'paid' },
    });
    const failed = await s.run({ steps });
    expect(failed).toMatchObject({ status: 'failed', error: { code: 'model_error' } });

    s.answer(({ prompt }) => prompt);
    const same = await s.ended(await s.retry(failed.id));
    expect(same).toMatchObject({
      status: 'succeeded',
      output: 'write idea paid',
      costUsd: 0.00002,
      version: 1,
    });
    expect(same.visits.map((visit: any) => visit.reused)).toEqual([true, true, false]);

    await s.define([{ steps: [...steps.slice(0, 2), { id: 'write', prompt: 'better {{steps.think}}' }] }]);
    const current = await s.ended(await s.retry(failed.id, { currentVersion: true }));
    expect(current).toMatchObject({ output: 'better idea', version: 2 });
    expect(s.prompts.filter((prompt) => prompt === 'think')).toHaveLength(1);
    expect(s.received('pay')).toHaveLength(1);
  });

  it('refuses the latest versions where a reused output would be missing', async () => {
    const s = await world.scene({ model: () => ({ status: 400 }), tools: { pay: () => 'paid' } });
    const look = { id: 'look', set: { n: 1 } };
    const tell = { id: 'tell', prompt: 'tell {{steps.look}}' };
    const pay = { id: 'pay', tool: 'billing/pay' };
    const { id } = await s.run({ steps: [look, tell, pay] });
    s.answer(({ prompt }) => prompt);

    const readsFind = { ...tell, prompt: 'tell {{steps.find}}' };
    await s.define([{ steps: [{ ...look, id: 'find' }, readsFind, pay] }]);
    await expect(s.retry(id, { currentVersion: true })).rejects.toThrow('It has no step look');
    await s.define([{ steps: [look, { id: 'find', set: { n: 2 } }, readsFind, pay] }]);
    await expect(s.retry(id, { currentVersion: true })).rejects.toThrow('After look it goes on to find');
    expect(s.received('pay')).toEqual([]);

    const retried = await s.ended(await s.retry(id, { currentVersion: true, from: 'look' }));
    expect(retried.path).toEqual(['look', 'find', 'tell', 'pay']);
  });

  it('refuses the latest versions where finished items would be done again', async () => {
    const pay = ({ order }: any) => (order === 'b' ? Promise.reject(new Error('No')) : 'paid');
    const s = await world.scene({ tools: { pay } });
    const step = { id: 'pay', tool: 'billing/pay', concurrency: 1 };
    const { id } = await s.run({ steps: [{ ...step, each: ['a', 'b'], args: { order: '{{item}}' } }] });
    await s.define([
      { steps: [{ ...step, each: [{ id: 'a' }, { id: 'c' }], args: { order: '{{item.id}}' } }] },
    ]);
    await expect(s.retry(id, { currentVersion: true })).rejects.toThrow('Some items of pay are done');
    expect(s.received('pay')).toEqual([{ order: 'a' }, { order: 'b' }]);
  });

  it('first lists the side effects that it would repeat', async () => {
    const s = await world.scene({ tools: { pay: () => 'paid' } });
    const { id } = await s.run({ steps });
    const { retryPlan } = await s.gql(
      `{ retryPlan(id: "${id}", from: "think") { sideEffects { stepId tool args } } }`,
    );
    expect(retryPlan.sideEffects).toEqual([{ stepId: 'pay', tool: 'billing/pay', args: { note: 'ok' } }]);
    await expect(s.retry(id, { from: 'think' })).rejects.toMatchObject({ code: 'CONFIRMATION_REQUIRED' });
    expect(s.received('pay')).toHaveLength(1);

    await s.ended(await s.retry(id, { from: 'think', confirmed: true }));
    expect(s.received('pay')).toHaveLength(2);
  });
}
