import { hold } from '../../support/fault-points';
import { until } from '../../support/until';
import { gate, never, type World } from '../../support/world';
import { pay } from './billing';

const it = test.concurrent;

export function unknownOutcome(world: World): void {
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

  it("rejected in a co-agent, fails its caller before that one's model can try again", async () => {
    const s = await world.scene({
      tools: { pay: never },
      model: () => ({ toolCalls: [{ name: 'agent/clerk', args: { input: 'pay it' } }] }),
    });
    await s.define([{ kind: 'agent', name: 'clerk', role: 'utility', steps: [slow] }]);
    const id = await s.begin({ kind: 'agent', agents: ['clerk'] }, { input: 'go' });
    const childId = await until(async () => (await s.read(id)).visits[0]?.calls[1]?.childRun?.id);
    await s.decide((await s.pending(childId))[0].id, 'reject');
    expect(await s.ended(id)).toMatchObject({ status: 'failed', error: { code: 'unknown_outcome' } });
    expect([s.requests.length, s.billing.calls.length]).toEqual([1, 1]);
  });

  it('is not asked, nor the step failed, when time runs out just after the answer is recorded', async () => {
    const s = await world.scene({ tools: { pay: () => 'paid' } });
    const recorded = hold(world.stack, 'call.recorded', s.workspaceId);
    const run = await s.run({ steps: [slow] }).finally(() => recorded.release());
    expect([run.status, run.output, s.billing.calls.length]).toEqual(['succeeded', 'paid', 1]);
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
}
