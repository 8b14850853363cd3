import { activitiesOf } from '../../support/history';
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

  it("keeps everyone on the last trusted version after a builder's edit, unless they ask for that", async () => {
    const s = await world.scene({ tools: { pay: () => 'paid' } });
    const [builder, member] = await Promise.all([s.person('builder'), s.person('member')]);
    const noting = [{ ...steps[0], memory: { write: 'did {{input}}' } }];
    await s.define([{ steps: noting }]);
    await s.define([{ description: 'Mended', steps: noting }], builder.key);
    const kept = { version: 1, trusted: true, output: 'paid' };
    expect(await s.ended(await s.start({ input: 'one' }, { key: member.key }))).toMatchObject(kept);
    expect(await s.ended((await s.chat('two')).id)).toMatchObject(kept);
    expect((await s.gql('{ memory(name: "main") { text } }')).memory.text).toBe('did one');

    const asking =
      'mutation { a: startRun(name: "main", version: 2) { id } b: sendMessage(name: "main", message: "x", version: 2) { id } }';
    const { a, b } = await s.gql(asking, {}, { key: builder.key });
    const refused = { version: 2, error: { message: expect.stringContaining('trust workflow/main v2.') } };
    expect([await s.ended(a.id), await s.ended(b.id)]).toMatchObject([refused, refused]);
    expect(await s.ended(await s.retry(a.id, { currentVersion: true }))).toMatchObject(refused);
  });

  it('names the skill that is untrusted, and lets a retry through once the advice is followed', async () => {
    const s = await world.scene({ tools: { pay: () => 'paid' }, model: calling({ name: 'pay' }) });
    const builder = await s.person('builder');
    const skill = { kind: 'skill', name: 'tone', description: 'Be kind', body: 'Be kind.' };
    await s.define([skill, { kind: 'agent', skills: ['tone'], tools: ['billing/pay'] }], builder.key);
    const parts = async () =>
      (await s.gql('{ definition(name: "main") { untrustedParts { kind name } } }')).definition
        .untrustedParts;
    const first = await s.ended(await s.start({ input: 'Pay' }));
    expect(first.error.message).toContain('trust agent/main v1 and skill/tone v1.');

    await s.gql('mutation { trustDefinition(name: "main") { id } }');
    const second = await s.ended(await s.retry(first.id));
    expect(second.error.message).toContain('trust skill/tone v1.');
    expect(await parts()).toEqual([{ kind: 'skill', name: 'tone' }]);

    await s.gql('mutation { trustDefinition(kind: skill, name: "tone") { id } }');
    expect(await s.ended(await s.retry(second.id))).toMatchObject({ status: 'succeeded', trusted: true });
    expect([await parts(), s.received('pay').length]).toEqual([[], 1]);
  });

  it("names the untrusted agent of a caller's step when a secret is refused", async () => {
    const s = await world.scene({ model: calling({ name: 'payer', args: { input: 'go' } }) });
    await s.secret('TOKEN', 'hidden', { hosts: ['127.0.0.1'] });
    const http = { url: (await world.api(() => ({}))).url, headers: { Authorization: { secret: 'TOKEN' } } };
    await s.define([{ kind: 'agent', name: 'payer', steps: [{ id: 'get', http }] }]);
    await s.define([{ kind: 'agent', name: 'clerk', agents: ['payer'] }], (await s.person('builder')).key);
    const run = await s.run({ steps: [{ id: 'ask', agent: 'clerk', prompt: 'Go' }] });
    const child = await s.read(run.visits[0].calls.find(({ childRun }: any) => childRun).childRun.id);
    expect(child.error.message).toMatch(/The secret TOKEN is not allowed.* trust agent\/clerk v1\./);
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

  it("names each activity's step for Temporal's own UI", async () => {
    const s = await world.scene();
    const { id } = await s.run({ steps: [{ id: 'look', set: { seen: 'item' }, each: ['a'] }] });
    const summaries = await activitiesOf(world.stack, id);
    expect(summaries).toEqual(['Step look', 'Step look, item 1', 'Step look']);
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
