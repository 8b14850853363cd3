import { until } from '../../support/until';
import { never, type World } from '../../support/world';
import { tools, pay, asks } from './billing';

const it = test.concurrent;

export function underACaller(world: World): void {
  it("with eachCall, a child's own approval does not stand in for the caller's", async () => {
    const s = await world.scene({ tools });
    const chief = await s.person('member', 'chief');
    await s.define([
      { name: 'child', steps: [{ ...pay, approval: { timeout: '1s', onTimeout: 'approve' } }] },
    ]);
    const id = await s.begin({
      steps: [{ id: 'child', call: 'child', approval: { approvers: [chief.email], eachCall: true } }],
    });
    await s.decideNext(id, 'approve', {}, { key: chief.key });
    const question = await until(async () => (await s.pending(id)).find(({ kind }) => kind === 'tool'));
    expect([question.audience, s.billing.calls]).toEqual([chief.name, []]);
  });

  it.each([false, true])(
    "the child's approvers are asked, and the caller's too if it names any (%s)",
    async (named) => {
      const s = await world.scene(asks);
      const [clerk, chief] = await Promise.all([s.person('member', 'clerk'), s.person('member', 'chief')]);
      await s.define([{ name: 'child', steps: [{ ...pay, approval: { approvers: [clerk.email] } }] }]);
      const id = await s.begin({
        steps: [
          {
            id: 'child',
            call: 'child',
            approval: { approvers: named ? [chief.email] : undefined, eachCall: true },
          },
        ],
      });
      const caller = { key: named ? chief.key : s.key };
      await s.decideNext(id, 'approve', {}, caller);
      await s.decideNext(id, 'approve', {}, { key: clerk.key });
      await s.decideNext(id, 'approve', { args: { amount: 4 } }, { key: clerk.key });
      if (named) {
        expect([await s.pending(id), s.billing.calls]).toMatchObject([
          [{ audience: chief.name, args: { amount: 4 } }],
          [],
        ]);
        await expect(s.decideNext(id, 'approve', { args: { amount: 9 } }, caller)).rejects.toMatchObject({
          code: 'BAD_INPUT',
        });
        await s.decideNext(id, 'approve', {}, caller);
      }
      expect((await s.ended(id)).output).toBe('paid 4');
    },
  );

  it("with a time-out, the child's wait for a person is not counted, and a retry takes it up", async () => {
    let calls = 0;
    const s = await world.scene({
      tools: { look: { handler: () => (++calls === 1 ? never() : 'seen'), readOnly: true } },
    });
    await s.define([
      {
        name: 'child',
        steps: [
          { id: 'ask', approval: true },
          { id: 'look', tool: 'billing/look' },
        ],
      },
    ]);
    const id = await s.begin({
      steps: [{ id: 'child', call: 'child', timeout: '8s', retry: { attempts: 2, delay: '10ms' } }],
    });
    const [approval] = await s.pending(id);
    const workflow = world.stack.temporal.workflow.getHandle(id);
    await until(
      async () =>
        (await workflow.fetchHistory()).events!.filter((event) => event.timerStartedEventAttributes).length >
        1,
    );
    await s.decide(approval.id, 'approve');
    expect(await s.ended(id)).toMatchObject({
      output: 'seen',
      visits: [{ calls: [{ error: { code: 'timeout' } }, { status: 'succeeded' }] }],
    });
  });
}
