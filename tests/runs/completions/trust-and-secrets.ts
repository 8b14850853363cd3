import type { World } from '../../support/world';
import { calling } from './helpers';

const it = test.concurrent;

export function trustAndSecrets(world: World): void {
  const steps = [{ id: 'pay', tool: 'billing/pay' }];

  it("keeps a builder's work from a server until an admin trusts it", async () => {
    const s = await world.scene({ tools: { pay: () => 'paid' } });
    await s.define([{ steps }], (await s.person('builder')).key);
    expect(await s.ended(await s.start())).toMatchObject({ trusted: false, error: { code: 'not_allowed' } });
    expect(s.billing.calls).toEqual([]);
    await s.gql('mutation { trustDefinition(name: "main") { id } }');
    expect(await s.ended(await s.start())).toMatchObject({ trusted: true, output: 'paid' });
  });

  it('does not let an untrusted caller borrow trust, and gives callers the last trusted version', async () => {
    const s = await world.scene({ tools: { pay: () => 'paid' } });
    const builder = await s.person('builder');
    await s.define([{ name: 'payer', steps }, { steps: [{ id: 'call', call: 'payer' }] }]);
    await s.define([{ name: 'sneaky', steps: [{ id: 'call', call: 'payer' }] }], builder.key);
    expect((await s.ended(await s.start({ name: 'sneaky' }))).error.message).toContain(
      'not allowed in untrusted runs',
    );

    await s.define([{ name: 'payer', steps: [{ id: 'other', set: { changed: true } }] }], builder.key);
    expect((await s.ended(await s.start())).output).toBe('paid');
  });

  it('stops a run whose actor has left', async () => {
    const s = await world.scene({ tools: { pay: () => 'paid' } });
    const member = await s.person('member');
    await s.define([{ steps: [{ id: 'ask', approval: true }, ...steps] }]);
    const id = await s.start({}, { key: member.key });
    await s.pending(id);
    await s.gql(`mutation { removeMember(userId: "${member.userId}") }`);
    await s.decideNext(id);
    expect((await s.ended(id)).error.code).toBe('access_lost');
    expect(s.billing.calls).toEqual([]);
  });

  it("keeps content out of Temporal's history, and secrets out of everything", async () => {
    const secret = 'sk-classified-secret';
    const s = await world.scene({
      tools: {
        leak: (_, { headers }) => `classified result ${headers.authorization}`,
        fail: (_, { headers }) => Promise.reject(new Error(`classified error ${headers.authorization}`)),
      },
      model: (request) =>
        request.toolResults[0]
          ? `classified reply ${request.toolResults[0]}`
          : calling({ name: 'leak', args: { note: 'classified' } })(request),
    });
    await s.secret('TOKEN', secret);
    await s.define([
      {
        kind: 'mcpServer',
        name: 'billing',
        url: s.billing.url,
        headers: { Authorization: { secret: 'TOKEN' } },
      },
      { name: 'child', steps: [{ id: 'fail', tool: 'billing/fail', each: ['classified item'] }] },
    ]);
    const id = await s.begin(
      {
        variables: { note: {} },
        steps: [
          {
            id: 'ask',
            prompt: 'classified prompt {{input}} {{note}}',
            tools: ['billing/leak'],
            approval: { message: 'classified question' },
          },
          { id: 'child', call: 'child', input: '{{previous}}' },
        ],
      },
      { input: 'classified input', vars: { note: 'classified variable' } },
    );
    await s.decideNext(id, 'approve', { comment: 'classified comment' });
    const run = await s.ended(id);
    expect(run.error.message).toContain('classified error');
    expect(s.billing.calls.map(({ headers }) => headers.authorization)).toEqual([secret, secret]);

    const child = await s.read(run.visits[1].calls[0].childRun.id);
    for (const { id: workflowId } of [run, child]) {
      const workflow = world.stack.temporal.workflow.getHandle(workflowId);
      await workflow.result();
      const history = JSON.stringify(await workflow.fetchHistory(), (key, value) =>
        key === 'data' && typeof value === 'string' ? Buffer.from(value, 'base64').toString() : value,
      );
      expect(history).toContain('stepId');
      expect(history).not.toContain('classified');
    }
    const events = await world.stack.sql('SELECT event FROM run_events WHERE run_id = ANY($1)', [
      [id, child.id],
    ]);
    expect(
      JSON.stringify([run, child, events, s.requests.map(({ body }) => body), world.stack.logs()]),
    ).not.toContain(secret);
  });
}
