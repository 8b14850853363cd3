import { until } from '../../support/until';
import { never, type World } from '../../support/world';
import { agent, calling } from './helpers';

const it = test.concurrent;

export function tools(world: World): void {
  it('calls tools named a.b, a_b and one of 70 characters', async () => {
    const names = ['a.b', 'a_b', 'x'.repeat(70)];
    const s = await world.scene({
      tools: Object.fromEntries(names.map((name) => [name, () => `from ${name}`])),
      model: ({ tools, toolResults }) =>
        toolResults.join(' | ') || { toolCalls: tools.map((name) => ({ name })) },
    });
    expect((await s.run(agent)).output).toBe(names.map((name) => `from ${name}`).join(' | '));
    for (const name of s.requests[0]!.tools) expect(name).toMatch(/^[\w-]{1,64}$/);
  });

  it('calls only what is allowed, whatever the model asks for', async () => {
    const s = await world.scene({
      tools: { look: () => 'seen', pay: () => 'paid' },
      model: calling({ name: 'billing_pay' }, { name: 'billing/pay' }),
    });
    const run = await s.run({ ...agent, tools: ['billing/look'] });
    expect(run.output).toMatch(
      /^Error: There is no tool named billing_pay .* \| Error: There is no tool named billing\/pay/,
    );
    expect(s.billing.calls).toEqual([]);
  });

  it('returns tool errors and broken arguments to the model', async () => {
    const s = await world.scene({
      tools: { pay: () => Promise.reject(new Error('card declined')) },
      model: calling({ name: 'pay' }, { name: 'pay', args: '{"amount": ' }),
    });
    expect((await s.run(agent)).output).toMatch(/^Error: card declined \| Error: The call was not made/);
    expect(s.billing.calls).toHaveLength(1);
  });

  it('retries after a 500 from the model without paying again', async () => {
    const s = await world.scene({ tools: { pay: () => 'paid' } });
    s.answer((request) => (s.requests.length === 2 ? { status: 500 } : calling({ name: 'pay' })(request)));
    expect(await s.run(agent)).toMatchObject({
      status: 'succeeded',
      output: 'paid',
      visits: [{ attempt: 2 }],
    });
    expect([s.requests.length, s.billing.calls.length]).toEqual([3, 1]);
  });

  it("gives up on a tool's server that stays down, and a retry warns of the call that had left", async () => {
    const s = await world.scene({
      tools: { pay: never, look: { handler: never, readOnly: true } },
      model: calling({ name: 'pay' }, { name: 'look' }),
    });
    const id = await s.begin(agent);
    await until(() => s.billing.calls.length === 2);
    await s.billing.stop();
    expect((await s.ended(id)).error).toMatchObject({
      code: 'tool_error',
      message: expect.stringContaining('(attempt 3)'),
    });
    await expect(s.retry(id)).rejects.toMatchObject({
      code: 'CONFIRMATION_REQUIRED',
      message: expect.stringContaining('billing/pay'),
    });
  });

  it('ends an endless tool loop at its limit', async () => {
    const s = await world.scene({
      tools: { look: () => 'seen' },
      model: () => ({ toolCalls: [{ name: 'look' }] }),
    });
    expect((await s.run({ ...agent, limits: { maxTurns: 3 } })).error.code).toBe('turn_limit');
    expect(s.requests).toHaveLength(3);
  });

  it('cuts a large result visibly, keeps it whole, and never cuts a prompt', async () => {
    const big = 'word '.repeat(2 ** 20);
    const modelFields = { contextWindow: 8000, maxOutputTokens: 500 };
    const s = await world.scene({
      tools: { dump: () => big },
      modelFields,
      model: calling({ name: 'dump' }),
    });
    const { output, visits } = await s.run(agent);
    expect(output.length).toBeLessThan(32_000);
    expect(output).toMatch(/cut|left out/);
    expect(visits[0].calls[1].text).toHaveLength(big.length);
    expect(visits[0].calls[2].cuts).toHaveLength(1);

    const tooLong = await s.ended(await s.start({ input: big }));
    expect(tooLong.error.message).toMatch(/prompt.*(fit|context)/);
    expect(s.requests).toHaveLength(2);
  });

  it('runs a co-agent as a child run, which sees only its task', async () => {
    const s = await world.scene({
      model: (request) =>
        request.system === 'Check.'
          ? `checked ${request.prompt}`
          : calling({ name: 'agent/checker', args: { input: 'claim' } })(request),
    });
    await s.define([{ kind: 'agent', name: 'checker', role: 'utility', instructions: 'Check.' }]);
    const run = await s.run({ kind: 'agent', agents: ['checker'] }, { input: 'research' });
    expect(run).toMatchObject({ output: 'checked claim', inputTokens: 30 });
    const child = await world.stack.temporal.workflow
      .getHandle(run.visits[0].calls[1].childRun.id)
      .describe();
    expect(child.parentExecution?.workflowId).toBe(run.id);
    expect(s.requests[1]!.messages.map(({ content }) => content)).toEqual(['Check.', 'claim']);
  });
}
