import { until } from '../../support/until';
import type { World } from '../../support/world';
import { tools, pay } from './billing';

const it = test.concurrent;

export function whoDecides(world: World): void {
  it('takes a quorum of different named people, and an edit restarts the count', async () => {
    const s = await world.scene({ tools });
    const [a, b, other] = await Promise.all([
      s.person('member', 'a'),
      s.person('member', 'b'),
      s.person('admin'),
    ]);
    const id = await s.begin({
      steps: [{ ...pay, approval: { approvers: [a.email.toUpperCase(), b.email], quorum: 2 } }],
    });
    const [{ id: approval }] = await s.pending(id);

    await expect(s.decide(approval, 'approve', {}, { key: other.key })).rejects.toMatchObject({
      code: 'FORBIDDEN',
    });
    expect(await s.decide(approval, 'approve', {}, { key: a.key })).toMatchObject({ status: 'pending' });
    await expect(s.decide(approval, 'approve', {}, { key: a.key })).rejects.toMatchObject({
      code: 'CONFLICT',
    });
    const edited = await s.decide(approval, 'approve', { args: { amount: 500 } }, { key: b.key });
    expect(edited).toMatchObject({ status: 'pending', revision: 1, votes: [{ name: b.name }] });
    await expect(s.decide(approval, 'approve', {}, { key: a.key })).rejects.toThrow(
      'Someone edited the arguments',
    );
    expect(s.billing.calls).toEqual([]);

    await s.decide(approval, 'approve', { revision: 1 }, { key: a.key });
    expect((await s.ended(id)).output).toBe('paid 500');
  });

  it('shows an edit, and what was first asked, wherever the question shows', async () => {
    const s = await world.scene({ tools, toolOptions: { pay: { approval: true } } });
    const other = await s.person('admin');
    const id = await s.begin({ steps: [{ ...pay, approval: { message: 'Refund $5', quorum: 2 } }] });
    const told = async () => (await s.gql('{ notifications { nodes { text } } }')).notifications.nodes;
    await until(async () => (await told()).length);

    const { id: first } = await s.decideNext(id, 'approve', { args: { amount: 900 } });
    const summary = 'Edited to amount: 900 (was 5). First asked: Refund $5';
    const edit = { args: { amount: 900 }, firstArgs: { amount: 5 } };
    expect(await s.pending(id)).toMatchObject([
      { ...edit, summary, message: expect.stringMatching(/^Edited to amount: 900/) },
    ]);
    expect(await told()).toEqual([{ text: summary }]);
    expect(await s.decide(first, 'approve', { revision: 1 }, { key: other.key })).toMatchObject({
      status: 'approved',
      summary,
    });

    // The tool's own question comes next.
    expect(await s.pending(id)).toMatchObject([
      { ...edit, kind: 'tool', summary: expect.stringContaining('900 (was 5)') },
    ]);
  });

  it('forbids approving your own run when told to', async () => {
    const s = await world.scene();
    const id = await s.begin({
      steps: [{ id: 'ask', approval: { approvers: ['admin'], allowSelf: false } }],
    });
    expect((await s.waiting(id)).waitingFor[0].message).toContain('Too few people');
    const admin = await s.person('admin');
    expect((await s.read(id)).waitingFor[0].message).toBe('Waiting for a decision from an admin.');
    await expect(s.decideNext(id)).rejects.toThrow('someone else must approve it');
    await s.decideNext(id, 'approve', {}, { key: admin.key });
    expect((await s.ended(id)).output.by).toBe(admin.name);
  });

  it('shows a named approver the card but not the hidden run', async () => {
    const s = await world.scene();
    const [named, bystander] = await Promise.all([s.person('member', 'named'), s.person('builder')]);
    const id = await s.begin({
      visibility: 'private',
      steps: [{ id: 'ask', approval: { approvers: [named.email] } }],
    });
    const [approval] = await s.pending(id);
    expect(await s.approval(approval.id, { key: named.key })).toMatchObject({ canApprove: true, run: null });
    await expect(s.read(id, { key: named.key })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await expect(s.approval(approval.id, { key: bystander.key })).rejects.toMatchObject({
      code: 'NOT_FOUND',
    });
    const lists = '{ inboxCount runs { nodes { id } } approvals { nodes { id } } }';
    expect(await s.gql(lists, {}, { key: bystander.key })).toEqual({
      inboxCount: 0,
      runs: { nodes: [] },
      approvals: { nodes: [] },
    });
    expect((await s.gql(lists, {}, { key: named.key })).inboxCount).toBe(1);
  });

  it('fails at once when nobody could ever answer', async () => {
    const s = await world.scene();
    const leaver = await s.person('member');
    await s.define([{ steps: [{ id: 'ask', approval: { approvers: [leaver.email] } }] }]);
    await s.gql(`mutation { removeMember(userId: "${leaver.userId}") }`);
    const { error } = await s.ended(await s.start());
    expect(error).toMatchObject({ code: 'no_approvers', message: expect.stringContaining(leaver.email) });
  });

  const audited = async (s: any, action: string) =>
    (await s.gql(`{ auditLog(action: "${action}") { nodes { actorName details } } }`)).auditLog.nodes;

  it.each([
    ['leaves', (id: string) => `removeMember(userId: "${id}")`],
    ['becomes a viewer', (id: string) => `setMemberRole(userId: "${id}", role: viewer) { role }`],
  ])('gives an open approval to the admins when its last approver %s', async (_, change) => {
    const s = await world.scene({ tools });
    const [a, b] = await Promise.all([s.person('member', 'a'), s.person('member', 'b')]);
    const id = await s.begin({ steps: [{ ...pay, approval: { approvers: [a.email, b.email] } }] });
    await s.pending(id);
    await s.gql(`mutation { ${change(a.userId)} }`);
    expect(await s.pending(id)).toMatchObject([{ canApprove: false }]);

    await s.gql(`mutation { ${change(b.userId)} }`);
    expect(await s.pending(id)).toMatchObject([{ canApprove: true }]);
    expect(await audited(s, 'approval.reassigned')).toMatchObject([
      { actorName: 'Forge', details: { runId: id, to: 'admins' } },
    ]);
    await until(async () => (await s.gql('{ notifications { nodes { id } } }')).notifications.nodes.length);
    await s.decideNext(id);
    expect((await s.ended(id)).status).toBe('succeeded');
  });

  it('asks the admins at once when a question with a time-out names only people who have left', async () => {
    const s = await world.scene();
    const leaver = await s.person('member');
    await s.define([{ steps: [{ id: 'ask', approval: { approvers: [leaver.email], timeout: '1d' } }] }]);
    await s.gql(`mutation { removeMember(userId: "${leaver.userId}") }`);
    expect(await s.pending(await s.start())).toMatchObject([{ canApprove: true }]);
    expect(await audited(s, 'approval.reassigned')).toHaveLength(1);
  });

  it('keeps what was approved in the audit log, which outlives the run', async () => {
    const s = await world.scene({ tools });
    const id = await s.begin({ steps: [{ ...pay, approval: { message: 'Refund $5' } }] });
    await s.decideNext(id, 'approve', { args: { amount: 900 } });
    await s.ended(id);
    const previews = [{ tool: 'billing/pay', args: { amount: 900 } }];
    expect(await audited(s, 'approval.approved')).toMatchObject([
      { details: { approved: { message: 'Refund $5', previews, firstArgs: { amount: 5 } } } },
    ]);
  });
}
