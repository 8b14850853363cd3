import { until } from '../../support/until';
import type { World } from '../../support/world';
import { tools, asks } from './billing';

const it = test.concurrent;

export function onToolCalls(world: World): void {
  const agent = { kind: 'agent', tools: ['billing/*'] };

  it('runs only pay(2) when it is allowed and pay(1) denied, and tells the model why', async () => {
    const toolCalls = [1, 2].map((amount) => ({ name: 'pay', args: { amount } }));
    const s = await world.scene({
      ...asks,
      model: ({ toolResults }) => toolResults.join(' | ') || { toolCalls },
    });
    const id = await s.begin(agent, { input: 'pay both' });
    const pending = await s.pending(id, 2);
    const about = (amount: number) => pending.find(({ args }) => args.amount === amount).id;

    await s.decide(about(2), 'approve');
    await until(() => s.billing.calls.length === 1);
    await s.decide(about(1), 'reject', { comment: 'not that one' });
    expect((await s.ended(id)).output).toBe(
      'This was not carried out. Rejected by operator: not that one | paid 2',
    );
    expect(s.received('pay')).toEqual([{ amount: 2 }]);
  });

  it('tells the model of edited arguments', async () => {
    const s = await world.scene({
      ...asks,
      model: ({ toolResults }) => toolResults[0] ?? { toolCalls: [{ name: 'pay', args: { amount: 90 } }] },
    });
    const id = await s.begin(agent);
    await s.decideNext(id, 'approve', { args: { amount: 9 } });
    expect((await s.ended(id)).output).toBe('An approver changed the arguments to {"amount":9}.\npaid 9');
  });

  it('with eachCall asks for all but read-only calls, those of a co-agent too', async () => {
    const s = await world.scene({
      tools: { ...tools, look: { handler: () => 'seen', readOnly: true } },
      model: ({ prompt, toolResults }) => {
        if (toolResults.length > 0) return toolResults.join();
        const delegate = [{ name: 'look' }, { name: 'agent/clerk', args: { input: 'pay it' } }];
        return { toolCalls: prompt === 'pay it' ? [{ name: 'pay', args: { amount: 1 } }] : delegate };
      },
    });
    await s.define([{ ...agent, name: 'clerk' }]);
    const step = {
      id: 'do',
      prompt: 'go',
      tools: ['billing/look'],
      agents: ['clerk'],
      approval: { eachCall: true },
    };
    const id = await s.begin({ steps: [step] });
    expect(await s.decideNext(id)).toMatchObject({
      kind: 'step',
      previews: [{ prompt: 'go', tools: ['billing/look', 'clerk (co-agent)'] }],
    });
    expect(await s.decideNext(id)).toMatchObject({ kind: 'tool', args: { amount: 1 } });
    expect((await s.ended(id)).output).toBe('seen,paid 1');
  });
}
