import { WAKE_SIGNAL } from '@forge/domain';
import { until } from '../support/until';
import { gate, never, useWorld } from '../support/world';

const world = useWorld({ apis: 2 });
const it = test.concurrent;

const amount = { properties: { amount: { type: 'number' } }, required: ['amount'] };
const tools = { pay: { handler: ({ amount }: any) => `paid ${amount}`, inputSchema: amount } };
const pay = { id: 'pay', tool: 'billing/pay', args: { amount: 5 } };
const asks = { tools, toolOptions: { pay: { approval: true } } };
const mark = (id: string) => ({ id, set: { at: `'${id}'` }, stop: true });

describe('on a step', () => {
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
    for (let round = 1; round <= 4; round++) {
      const id = await s.start();
      const [approval] = await s.pending(id);
      const results = await Promise.allSettled(
        people.map(({ key }, index) =>
          s.decide(approval.id, 'approve', {}, { key, url: world.stack.apis[index]!.url }),
        ),
      );
      const winner = people[results.findIndex(({ status }) => status === 'fulfilled')]!;
      expect(results.filter(({ status }) => status === 'rejected')).toMatchObject([
        { reason: { code: 'ALREADY_DECIDED', message: `${winner.name} already approved this.` } },
      ]);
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
});

describe('who decides', () => {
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
});

describe('time-outs', () => {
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
});

describe('on tool calls', () => {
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
});

describe('under a caller', () => {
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
        2,
    );
    await s.decide(approval.id, 'approve');
    expect(await s.ended(id)).toMatchObject({
      output: 'seen',
      visits: [{ calls: [{ error: { code: 'timeout' } }, { status: 'succeeded' }] }],
    });
  });
});

describe('an unknown outcome', () => {
  it('goes to the admins when none of the named approvers could answer', async () => {
    const s = await world.scene({ tools: { pay: never } });
    const approval = {
      approvers: ['operator@example.test'],
      allowSelf: false,
      timeout: '1s',
      onTimeout: 'approve',
    };
    const id = await s.begin({ steps: [{ ...pay, approval, timeout: '4s' }] });
    const question = await until(async () =>
      (await s.pending(id)).find(({ kind }) => kind === 'unknownOutcome'),
    );
    expect(question).toMatchObject({ audience: 'operator or an admin', canApprove: true });
  });

  const slow = { ...pay, timeout: '4s' };

  async function timedOut(first: () => Promise<unknown> = never) {
    let calls = 0;
    const s = await world.scene({ tools: { pay: () => (++calls === 1 ? first() : 'paid again') } });
    const id = await s.begin({ steps: [slow] });
    const [question] = await s.pending(id);
    expect(question.kind).toBe('unknownOutcome');
    expect(s.billing.calls).toHaveLength(1);
    return { s, id, question };
  }

  it.each([
    ['approve', {}, { status: 'succeeded', output: 'paid again' }, 2],
    ['takeAsDone', { output: { receipt: 7 } }, { status: 'succeeded', output: { receipt: 7 } }, 1],
    ['reject', {}, { status: 'failed', error: { code: 'unknown_outcome' } }, 1],
  ])('is answered with %s', async (decision, fields, expected, sends) => {
    const { s, id, question } = await timedOut();
    await s.decide(question.id, decision, fields);
    expect(await s.ended(id)).toMatchObject(expected);
    expect(s.billing.calls).toHaveLength(sends);
  });

  it('is settled by a late result', async () => {
    const answer = gate<string>();
    const { s, id, question } = await timedOut(() => answer);
    answer.open('paid late');
    expect(await s.ended(id)).toMatchObject({ status: 'succeeded', output: 'paid late' });
    expect((await s.approval(question.id)).status).toBe('withdrawn');
  });

  it('follows a dropped connection, unless the tool is repeatable', async () => {
    for (const repeatable of [false, true]) {
      let calls = 0;
      const s = await world.scene({
        tools: { pay: () => (++calls === 1 ? never() : 'again') },
        toolOptions: { pay: { repeatable } },
      });
      const id = await s.begin({ steps: [pay] });
      await until(() => calls === 1);
      await s.billing.restart();
      if (repeatable) expect((await s.ended(id)).output).toBe('again');
      else expect([(await s.pending(id))[0].kind, calls]).toEqual(['unknownOutcome', 1]);
    }
  });
});
