import { WAKE_SIGNAL } from '@forge/domain';
import { until } from '../../support/until';
import type { World } from '../../support/world';
import { tools, pay, asks, mark } from './billing';

const it = test.concurrent;

export function timeOuts(world: World): void {
  it.each([
    [undefined, { status: 'rejected', error: { code: 'approval_expired' } }, 0],
    ['approve', { status: 'succeeded', output: 'paid 5' }, 1],
    ['late', { status: 'succeeded', output: { at: 'late' } }, 0],
  ])('onTimeout: %s', async (onTimeout, expected, payments) => {
    const s = await world.scene({ tools });
    const run = await s.run({
      steps: [{ ...pay, approval: { timeout: '1s', onTimeout }, stop: true }, mark('late')],
    });
    expect(run).toMatchObject(expected);
    expect(s.billing.calls).toHaveLength(payments);
  });

  it("never approves a tool's own question", async () => {
    const s = await world.scene(asks);
    const run = await s.run({ steps: [{ ...pay, approval: { timeout: '1s', onTimeout: 'approve' } }] });
    expect(run).toMatchObject({ status: 'rejected', error: { code: 'approval_expired' } });
    expect(s.billing.calls).toEqual([]);
  });

  it('escalates, and gives those people their own time', async () => {
    const s = await world.scene();
    const [first, second] = await Promise.all([s.person('member', 'first'), s.person('member', 'second')]);
    const approval = { approvers: [first.email], timeout: '1h', escalateTo: [second.email] };
    const id = await s.begin({ steps: [{ id: 'ask', approval }] });
    const [asked] = await s.pending(id);
    await expect(s.decide(asked.id, 'approve', {}, { key: second.key })).rejects.toMatchObject({
      code: 'FORBIDDEN',
    });

    // An hour passes.
    await world.stack.sql('UPDATE approvals SET escalates_at = now() WHERE id = $1', [asked.id]);
    await world.stack.temporal.workflow.getHandle(id).signal(WAKE_SIGNAL, asked.id);
    const { deadline, audience } = await until(async () => {
      const now = await s.approval(asked.id);
      return now.escalatedAt && now;
    });
    expect(audience).toBe(`${first.name} or ${second.name}`);
    expect((Date.parse(deadline) - Date.now()) / 3600_000).toBeCloseTo(1, 1);
    await s.decide(asked.id, 'approve', {}, { key: second.key });
    expect((await s.ended(id)).status).toBe('succeeded');
  });
}
