import { apply } from '../../definitions/helpers';
import type { World } from '../../support/world';

const it = test.concurrent;

export function modelsAndCost(world: World): void {
  const ask = { id: 'ask', prompt: 'hi' };

  it.each([
    ['none', undefined, 'FORGE_AI_MODEL'],
    ["another provider's", 'gpt', 'OPENAI_API_KEY'],
  ])('fails at once, and never falls back, when the model is %s', async (_, model, setting) => {
    const s = await world.scene({ tools: { pay: () => 'paid' } });
    const steps = [{ id: 'pay', tool: 'billing/pay' }, ask];
    const gpt = { kind: 'model', name: 'gpt', provider: 'openai', id: 'gpt-4o' };
    await apply(world.stack, [gpt, { kind: 'workflow', name: 'main', model, steps }], { key: s.key });
    const { error } = await s.ended(await s.start());
    expect(error.message).toContain('no chat model configured');
    expect(error.message).toContain(setting);
    expect(s.billing.calls).toEqual([]);
  });

  it('counts tokens and cost for each call, step and run', async () => {
    const s = await world.scene({ model: () => ({ text: 'ok', usage: { input: 1000, output: 500 } }) });
    const run = await s.run({ steps: [ask, { id: 'each', prompt: '{{item}}', each: ['a', 'b'] }] });
    expect(run).toMatchObject({ costUsd: 0.006, inputTokens: 3000, outputTokens: 1500 });
    expect(run.visits).toMatchObject([
      { costUsd: 0.002, calls: [{ costUsd: 0.002 }] },
      { costUsd: 0.004, inputTokens: 2000 },
    ]);
  });

  it('shows an unknown cost as unknown, and refuses a cap that it cannot enforce', async () => {
    const s = await world.scene({ modelFields: { price: undefined } });
    expect(await s.run({ steps: [ask] })).toMatchObject({ costUsd: null, visits: [{ costUsd: null }] });
    await expect(s.begin({ limits: { spendUsd: 1 }, steps: [ask] })).rejects.toThrow(/price/);
  });

  it('never passes a cap, with children spending side by side and reporting no usage', async () => {
    const modelFields = { price: { input: 0, output: 1000 }, maxOutputTokens: 100 };
    const s = await world.scene({ modelFields, model: () => ({ text: 'ok', usage: null }) });
    await s.define([{ name: 'child', steps: [ask] }]);
    const run = await s.run({
      limits: { spendUsd: 0.35 },
      steps: [{ id: 'all', each: [1, 2, 3, 4, 5, 6], call: 'child' }],
    });
    expect(run).toMatchObject({ status: 'failed', costUsd: 0.3 });
    expect(run.error.message).toContain('spend cap of $0.35');
    expect(s.requests.map(({ body }) => body.max_tokens ?? body.max_completion_tokens)).toEqual([
      100, 100, 100,
    ]);
  });
}
