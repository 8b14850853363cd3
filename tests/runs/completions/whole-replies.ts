import type { World } from '../../support/world';
import { agent, modelCalls } from './helpers';

const it = test.concurrent;

export function wholeReplies(world: World): void {
  const ask = { id: 'ask', prompt: 'hi' };

  it.each([
    ['reply_cut', { text: 'The total is 12', finishReason: 'length' }, 'The total is 12'],
    [
      'reply_unfinished',
      { text: 'The total is 12', finishReason: 'insufficient_system_resource' },
      'The total is 12',
    ],
    ['reply_empty', { text: '<think>Twelve?</think>' }, ''],
  ])('fails the step as %s, and keeps and pays for what came', async (code, reply, text) => {
    const s = await world.scene({ model: () => reply, tools: { pay: () => 'paid' } });
    const run = await s.run({ steps: [ask, { id: 'pay', tool: 'billing/pay' }] });
    expect(run).toMatchObject({ status: 'failed', error: { code }, output: null, costUsd: 0.00002 });
    expect(run.visits).toMatchObject([{ output: null, calls: [{ status: 'failed', text }] }]);
  });

  it('makes none of the calls of a reply that was cut', async () => {
    const toolCalls = [
      { name: 'pay', args: { amount: 1 } },
      { name: 'pay', args: '{"amount": 12' },
    ];
    const s = await world.scene({
      model: () => ({ toolCalls, finishReason: 'length' }),
      tools: { pay: () => 'paid' },
    });
    expect((await s.run(agent, { input: 'Pay' })).error.code).toBe('reply_cut');
    expect(s.billing.calls).toEqual([]);
  });

  it('gives a chat what there is, and lets the model go on from it', async () => {
    const s = await world.scene({ model: () => ({ text: 'Once upon a', finishReason: 'length' }) });
    await s.define([{ kind: 'agent' }]);
    const { id, conversationId } = await s.chat('A story');
    await s.ended(id);
    expect((await s.gql(`{ run(id: "${id}") { cutReply output } }`)).run).toEqual({
      cutReply: 'Once upon a',
      output: null,
    });
    await s.ended((await s.chat('Go on', conversationId)).id);
    expect(s.requests[1]!.messages.at(-2)?.content).toMatch(/^Once upon a\n.*cut off/);
  });

  it('asks for what a cap can afford, and blames the cap for a reply that it cut', async () => {
    const s = await world.scene({ modelFields: { price: { input: 0, output: 10 } } });
    await s.run({ limits: { spendUsd: 50 }, steps: [ask] });
    s.answer(() => ({ text: 'It is', finishReason: 'length' }));
    const { error } = await s.run({ limits: { spendUsd: 0.2 }, steps: [ask] });
    expect(s.requests.map(({ body }) => body.max_tokens)).toEqual([64_000, 10_000]);
    expect(error.message).toContain('The spend cap left room for 10000 tokens');
  });

  it('counts cached input at its own price', async () => {
    const usage = { input: 10_000, cachedInput: 8000, output: 100 };
    const s = await world.scene({
      modelFields: { price: { input: 10, cachedInput: 1, output: 20 } },
      model: () => ({ text: 'ok', usage }),
    });
    const run = await s.run({ steps: [ask] });
    expect(run).toMatchObject({ costUsd: 0.03, inputTokens: 10_000 });
    expect(await modelCalls(s, run.id)).toMatchObject([{ cachedInputTokens: 8000 }]);
  });

  const OVERFLOW = {
    status: 400,
    body: { error: { code: 'context_length_exceeded', message: 'Too many tokens.' } },
  };
  it.each([
    ['refuses', OVERFLOW, 'Too many tokens'],
    [
      'silently drops',
      { text: 'From half of it', usage: { input: 2048, output: 5 } },
      'read only 2048 tokens',
    ],
  ])(
    'cuts history and asks again when a server %s what does not fit, and never cuts a prompt',
    async (_how, overflow, reason) => {
      const s = await world.scene({
        model: ({ body }) => (JSON.stringify(body).length > 12_000 ? overflow : 'ok'),
      });
      await s.define([{ kind: 'agent' }]);
      const { id, conversationId } = await s.chat('one two '.repeat(1000));
      await s.ended(id);
      const second = await s.ended((await s.chat('six ten '.repeat(1000), conversationId)).id);
      expect(second).toMatchObject({
        output: 'ok',
        visits: [{ calls: [{ status: 'failed' }, { cuts: [expect.stringContaining('left out')] }] }],
      });
      const { error } = await s.ended(await s.start({ input: 'one two '.repeat(2000) }));
      expect(error).toEqual({ code: 'model_error', message: expect.stringContaining(reason) });
    },
  );

  it('judges a condition and writes a note on all of an output, or fails saying that it cannot fit', async () => {
    const s = await world.scene({
      model: ({ prompt, system }) =>
        system.includes('memory')
          ? 'A note'
          : JSON.stringify({ holds: prompt.includes('a fraud'), reason: '' }),
    });
    const input = `${'fine '.repeat(20_000)}a fraud${' fine'.repeat(20_000)}`;
    const steps = [
      {
        id: 'read',
        set: { text: 'input' },
        memory: { write: 'the gist' },
        stop: { when: 'it mentions cheating', status: 'failed' },
      },
    ];
    expect((await s.run({ steps }, { input })).error.code).toBe('stopped');
    expect(s.prompts.map((prompt) => prompt.includes(input))).toEqual([true, true]);
    await s.defineModel({ contextWindow: 8000 });
    expect((await s.run({ steps }, { input })).error.message).toContain('context window');
  });
}
