import { importOver, planImport } from '../../definitions/helpers';
import { defineEmbed } from '../../serving/visitor';
import { until } from '../../support/until';
import type { World } from '../../support/world';
import { createHook, deliver, fired, trigger } from '../../triggers/helpers';
import { group } from './groups';

const it = test.concurrent;

const steps = [{ id: 'done', set: { ok: 'true' } }];
const restricted = { runnableBy: ['group:finance', 'owner'], steps };
const REFUSAL = 'Only the group finance or an owner may run main.';

export function runnableBy(world: World): void {
  const post = async (path: string, key: string, body: object) => {
    const accept = 'application/json, text/event-stream';
    const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json', accept };
    return (
      await fetch(world.stack.url + path, { method: 'POST', headers, body: JSON.stringify(body) })
    ).text();
  };

  it('holds at every door, and at every version, from the moment that someone leaves the group', async () => {
    const s = await world.scene({ model: () => 'Hello' });
    const admin = await s.person('admin');
    const { key } = admin;
    const { stack } = world;
    await s.define([{ steps }]);
    await s.define([
      group('finance', admin),
      restricted,
      { kind: 'schedule', name: 'tick', target: 'main', cron: '0 0 1 1 *' },
      {
        kind: 'evaluation',
        name: 'check',
        target: 'main',
        cases: [{ input: 'a', expected: 'ok' }],
        scorers: [{ type: 'contains' }],
      },
    ]);
    const earlier = await s.ended(await s.start({}, { key }));
    const hook = await createHook(s, {}, undefined, { key });
    await defineEmbed(s, {}, key);
    await s.define([group('finance')]);

    const mutations = {
      key: 'startRun(name: "main") { id }',
      oldVersion: 'startRun(name: "main", version: 1) { id }',
      chat: 'sendMessage(name: "main", message: "hi") { id }',
      besideForge: 'sendInForge(name: "main", message: "hi") { conversationId }',
      retry: `retryRun(id: "${earlier.id}", from: "done", confirmed: true) { id }`,
      issue: 'createIssue(title: "Do it", assignee: "main") { id }',
      evaluation: 'startEvaluation(name: "check") { id }',
      trial: `tryStep(name: "main", stepId: "done", edited: ${JSON.stringify(JSON.stringify({ kind: 'workflow', name: 'main', steps }))}) { id }`,
      runNow: 'runScheduleNow(name: "tick") { id }',
    };
    const said = (asking: Promise<unknown>) => asking.then(JSON.stringify, (error) => error.message);
    const answers: Record<string, string> = {
      console: await said(s.start({}, { key: undefined, cookie: admin.cookie })),
      v1: await post('/v1/chat/completions', key, {
        model: 'main',
        messages: [{ role: 'user', content: 'hi' }],
      }),
      mcp: await post('/mcp', key, {
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name: 'start_run', arguments: { name: 'main' } },
      }),
      newTrigger: await said(createHook(s, { name: 'other' }, undefined, { key })),
      page: (await s.gql('{ definition(name: "main") { whyNotRun } }', {}, { key })).definition.whyNotRun,
    };
    for (const [door, mutation] of Object.entries(mutations))
      answers[door] = await said(s.gql(`mutation { ${mutation} }`, {}, { key }));
    expect(await deliver(hook, {})).toMatchObject({ refusal: 'This webhook is paused.' });
    answers.webhook = (await trigger(s, 'webhook', 'hook')).pauseReason;
    answers.embed = (
      await s.gql('{ definition(kind: embed, name: "help") { embed { problem } } }')
    ).definition.embed.problem;

    expect(Object.entries(answers).filter(([, answer]) => !answer?.includes(REFUSAL))).toEqual([]);
    const models = await fetch(`${stack.url}/v1/models`, { headers: { authorization: `Bearer ${key}` } });
    expect(await models.json()).toMatchObject({ data: [] });
    expect(await stack.sql('SELECT id FROM runs WHERE workspace_id = $1', [s.workspaceId])).toEqual([
      { id: earlier.id },
    ]);
  });

  it('holds for what a run calls, asks as a co-agent or has perform a step', async () => {
    const s = await world.scene({
      model: ({ prompt, toolResults }) =>
        prompt !== 'go'
          ? 'paid'
          : (toolResults[0] ?? { toolCalls: [{ name: 'agent/payer', args: { input: 'pay' } }] }),
    });
    const member = await s.person('member');
    await s.define([
      { kind: 'agent', name: 'payer', runnableBy: 'admin' },
      { name: 'calls', steps: [{ id: 'block', steps: [{ id: 'do', call: 'payer', input: 'pay' }] }] },
      { name: 'asks', steps: [{ id: 'do', prompt: 'go', agents: ['payer'] }] },
      { name: 'lends', steps: [{ id: 'do', prompt: 'pay', agent: 'payer' }] },
    ]);
    const refusal = 'Only an admin may run payer.';
    const run = async (name: string) => s.ended(await s.start({ name }, { key: member.key }));
    const [calls, asks] = await Promise.all([run('calls'), run('asks')]);
    expect(calls.error).toMatchObject({ code: 'not_allowed', message: expect.stringContaining(refusal) });
    expect(asks.output).toContain(refusal);
    await expect(run('lends')).rejects.toThrow(refusal);
    expect(s.prompts).not.toContain('pay');

    // A trigger acts at member level, but its owner is an admin.
    const hook = await createHook(s, { target: 'calls' });
    expect((await s.ended((await deliver(hook, {})).runId)).output).toBe('paid');

    // Its sender is not told who may run the step's agent.
    const lending = await createHook(s, { name: 'lending', target: 'lends' });
    await s.define([{ kind: 'agent', name: 'payer', runnableBy: member.email }]);
    expect(await deliver(lending, {})).toMatchObject({ refusal: 'This webhook is paused.' });
    expect((await trigger(s, 'webhook', 'lending')).pauseReason).toContain(
      `Only ${member.email} may run payer.`,
    );
  });

  it("names a service account, and is not a builder's to widen", async () => {
    const s = await world.scene();
    const [author, other] = await Promise.all([s.person('builder', 'author'), s.person('builder', 'other')]);
    await s.gql('mutation { createServiceAccount(name: "bot", role: member) { id } }');
    const own = { runnableBy: author.email, steps };
    await s.define([{ steps }], author.key);
    await s.define([own], author.key);
    await expect(s.define([{ steps }], other.key)).rejects.toThrow('only its author or an admin can change');

    await s.define([group('finance', { email: 'account:bot' }), restricted]);
    await expect(s.define([own], author.key)).rejects.toThrow('keep "runnableBy: [group:finance, owner]"');
    const open = [{ kind: 'workflow', name: 'main', steps }];
    await expect(importOver(world.stack, open, { key: author.key })).rejects.toMatchObject({
      code: 'FORBIDDEN',
    });
    expect((await planImport(world.stack, open, { key: s.key })).problems).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('to every member who sees it') },
    ]);
    await s.define([{ ...restricted, description: 'Edited' }], author.key);
    await expect(s.start({}, { key: author.key })).rejects.toThrow(REFUSAL);

    const leaver = await s.person('member', 'leaver');
    await s.define([{ name: 'left', runnableBy: [leaver.email, 'owner'], steps }]);
    await s.gql(`mutation { removeMember(userId: "${leaver.userId}") }`);
    await s.define([{ name: 'left', runnableBy: 'owner', steps }], author.key);
    await expect(s.define([{ name: 'left', steps }], author.key)).rejects.toThrow('only an admin can change');

    const lowKey = 'mutation { createApiKey(input: { label: "low", role: admin }) { key } }';
    await expect(s.start({}, (await s.gql(lowKey)).createApiKey)).rejects.toThrow(REFUSAL);
    await s.define([{ kind: 'schedule', name: 'tick', target: 'main', every: '5s', runAs: 'bot' }]);
    await fired(s, 1);
    await s.define([group('finance')]);
    await until(async () => (await trigger(s, 'schedule', 'tick')).pauseReason?.includes(REFUSAL));
  });
}
