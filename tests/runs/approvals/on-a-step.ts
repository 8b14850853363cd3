import { WAKE_SIGNAL } from '@forge/domain';
import { overlap } from '../../support/fault-points';
import { until } from '../../support/until';
import type { World } from '../../support/world';
import { tools, pay } from './billing';

const it = test.concurrent;

export function onAStep(world: World): void {
  it('shows the exact call, does nothing until approved, and records who did', async () => {
    const s = await world.scene({ tools });
    const id = await s.begin(
      { steps: [{ ...pay, approval: { message: 'Pay {{input}}?' } }] },
      { input: 'now' },
    );
    const [approval] = await s.pending(id);
    expect(approval).toMatchObject({
      kind: 'step',
      summary: 'Pay now?',
      previews: [{ tool: 'billing/pay', args: { amount: 5 } }],
    });
    expect((await s.waiting(id)).waitingFor).toMatchObject([
      {
        kind: 'approval',
        approvalId: approval.id,
        message: 'Waiting for a decision from operator or an admin.',
      },
    ]);
    expect(s.billing.calls).toEqual([]);

    await s.decide(approval.id, 'approve');
    expect(await s.ended(id)).toMatchObject({ status: 'succeeded', output: 'paid 5' });
    const { auditLog } = await s.gql('{ auditLog(first: 1) { nodes { action } } }');
    expect(auditLog.nodes).toEqual([{ action: 'approval.approved' }]);
  });

  it('pays once when two people approve at once through two APIs, and tells the loser who decided', async () => {
    const s = await world.scene({ tools });
    const people = [await s.person('admin', 'first'), await s.person('admin', 'second')];
    await s.define([{ steps: [{ ...pay, approval: true }] }]);
    for (const round of [1, 2]) {
      const id = await s.start();
      const [approval] = await s.pending(id);
      const approvals = people.map(
        ({ key }, index) =>
          () =>
            s.decide(approval.id, 'approve', {}, { key, url: world.stack.apis[index]!.url }),
      );
      expect(await overlap(world.stack, 'approval.decided', s.workspaceId, approvals)).toMatchObject([
        { status: 'fulfilled' },
        { reason: { code: 'ALREADY_DECIDED', message: `${people[0]!.name} already approved this.` } },
      ]);
      people.reverse();
      await s.ended(id);
      expect(s.received('pay')).toHaveLength(round);
    }
  });

  it('is approved by no signal', async () => {
    const s = await world.scene({ tools });
    const id = await s.begin({ steps: [{ ...pay, approval: true }] });
    const [approval] = await s.pending(id);
    const workflow = world.stack.temporal.workflow.getHandle(id);
    const finished = async () =>
      (await workflow.fetchHistory()).events!.filter((event) => event.activityTaskCompletedEventAttributes)
        .length;
    await until(async () => (await finished()) === 1);

    await workflow.signal('approve', { approvalId: approval.id, approved: true });
    await workflow.signal(WAKE_SIGNAL, { approved: true });
    await workflow.signal(WAKE_SIGNAL, approval.id);
    await until(async () => (await finished()) === 2);
    expect(await s.approval(approval.id)).toMatchObject({ status: 'pending' });
    expect(await s.status(id)).toBe('waiting');
    expect(s.billing.calls).toEqual([]);
  });

  it('ends the run as rejected, or goes to onReject with the reason', async () => {
    const s = await world.scene({ tools });
    const plain = await s.begin({ steps: [{ ...pay, approval: true }] });
    await s.decideNext(plain, 'reject', { comment: 'too much' });
    expect(await s.ended(plain)).toMatchObject({
      status: 'rejected',
      error: { message: 'Step pay: Rejected by operator: too much' },
    });

    const routed = await s.begin({
      steps: [
        { ...pay, approval: { onReject: 'sorry' }, stop: true },
        { id: 'sorry', set: { why: 'error' } },
      ],
    });
    await s.decideNext(routed, 'reject', { comment: 'no' });
    expect(await s.ended(routed)).toMatchObject({
      status: 'succeeded',
      output: { why: 'Rejected by operator: no' },
    });
    expect(s.billing.calls).toEqual([]);
  });

  it('hands the decision to later steps, and asks again on each visit', async () => {
    const s = await world.scene();
    const id = await s.begin({
      steps: [{ id: 'ask', approval: true, goto: { to: 'ask', if: "output.comment == 'again'" } }],
    });
    await s.decideNext(id, 'approve', { comment: 'again' });
    await s.decideNext(id, 'approve', { comment: 'fine' });
    expect(await s.ended(id)).toMatchObject({
      path: ['ask', 'ask'],
      output: { by: 'operator', comment: 'fine', values: {} },
    });
  });

  it('sends edited arguments, once they fit the tool', async () => {
    const s = await world.scene({ tools });
    const id = await s.begin({ steps: [{ ...pay, approval: true }] });
    await expect(s.decideNext(id, 'approve', { args: { amount: 'lots' } })).rejects.toMatchObject({
      code: 'BAD_INPUT',
    });
    await s.decideNext(id, 'approve', { args: { amount: 3 } });
    expect((await s.ended(id)).visits[0].calls).toMatchObject([{ args: { amount: 3 } }]);
    expect(s.received('pay')).toEqual([{ amount: 3 }]);
  });

  it("does not stand in for the tool's own question, and a retry asks again", async () => {
    const s = await world.scene({
      tools: { pay: () => Promise.reject(new Error('no')) },
      toolOptions: { pay: { approval: true } },
    });
    const id = await s.begin({ steps: [{ ...pay, approval: true, retry: { attempts: 2, delay: '10ms' } }] });
    const seen = [];
    for (let count = 0; count < 3; count++) {
      const [{ id: approvalId, kind }] = await s.pending(id);
      seen.push([kind, s.billing.calls.length]);
      await s.decide(approvalId, 'approve');
    }
    expect(seen).toEqual([
      ['step', 0],
      ['tool', 0],
      ['tool', 1],
    ]);
    expect((await s.ended(id)).status).toBe('failed');
    expect(s.billing.calls).toHaveLength(2);
  });

  it('asks once for a whole fan-out, showing each item', async () => {
    const s = await world.scene({ tools });
    const id = await s.begin({
      steps: [{ ...pay, each: [1, 2], args: { amount: '{{item}}' }, approval: true }],
    });
    const { itemCount, previews } = await s.decideNext(id);
    expect([itemCount, previews.map(({ args }: any) => args)]).toEqual([2, [{ amount: 1 }, { amount: 2 }]]);
    expect((await s.ended(id)).status).toBe('succeeded');
    expect(s.received('pay')).toHaveLength(2);
  });

  it('is withdrawn when its run is cancelled', async () => {
    const s = await world.scene({ tools });
    const id = await s.begin({ steps: [{ ...pay, approval: true }] });
    const [approval] = await s.pending(id);
    await s.cancel(id);
    await expect(s.decide(approval.id, 'approve')).rejects.toMatchObject({
      code: 'ALREADY_DECIDED',
      message: 'This no longer needs an answer. Cancelled by operator.',
    });
    await until(async () => (await world.stack.temporal.workflow.getHandle(id).describe()).closeTime);
    expect(s.billing.calls).toEqual([]);
  });

  it('holds the parent until both approvals of a called workflow are answered', async () => {
    const s = await world.scene({ tools });
    await s.define([
      {
        name: 'child',
        steps: [
          { id: 'one', approval: true },
          { id: 'two', approval: true },
        ],
      },
    ]);
    const id = await s.begin({ steps: [{ id: 'child', call: 'child' }, pay] });
    await s.decideNext(id);
    const [second] = await s.pending(id);
    expect(second.stepId).toBe('two');
    expect(await s.waiting(id)).toMatchObject({
      path: ['child'],
      waitingFor: [{ kind: 'run', runId: second.runId }],
    });
    expect(s.billing.calls).toEqual([]);

    await s.decide(second.id, 'approve');
    expect(await s.ended(id)).toMatchObject({ status: 'succeeded', path: ['child', 'pay'] });
  });
}
