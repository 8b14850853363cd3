import { once } from 'node:events';
import { get } from 'node:http';
import { connectToMcp } from '../support/mcp-client';
import type { ModelScript, ScriptedCall } from '../support/model-server';
import type { Scene } from '../support/scene';
import { useWorld } from '../support/world';
import { refusal, Tracker } from './tracker';

const world = useWorld();
const clients: { close(): Promise<void> }[] = [];
afterAll(() => Promise.all(clients.map((client) => client.close())));

async function connect({ key }: { key: string }) {
  const client = await connectToMcp(world.stack, key);
  clients.push(client);
  return client;
}

describe('/mcp', () => {
  it.concurrent("takes an issue from the list to its summary, under the agent's name", async () => {
    const s = await world.scene();
    const issues = new Tracker(s);
    await s.define([{ kind: 'agent', name: 'codex', connection: 'mcp' }]);
    await issues.create({ title: 'Not its own' });
    const { id, run } = await issues.create({ body: 'Line 3', assignee: 'codex' });
    const mcp = await connect(await issues.keyFor('codex'));

    expect(await mcp.call('whoami')).toEqual({ name: 'codex', isAgent: true, role: 'member' });
    expect(await mcp.call('list_issues', { mine: true, status: ['todo'] })).toMatchObject({
      issues: [{ id }],
    });
    expect(await mcp.call('claim_issue', { id: 2 })).toMatchObject({ body: 'Line 3', run: { id: run.id } });
    await expect(mcp.call('claim_issue', { id })).rejects.toThrow('CONFLICT');
    expect((await mcp.call('report_progress', { id, step: 'Testing' })).run.currentStep).toBe('Testing');
    await mcp.call('comment_on_issue', { id, text: 'Found it' });
    await mcp.call('complete_issue', { id, summary: 'Fixed.', outputTokens: 40 });

    const { status, activity } = await mcp.call('get_issue', { id: '#2' });
    expect(status).toBe('done');
    expect(activity.slice(2)).toMatchObject([
      { kind: 'claimed', by: 'codex' },
      { kind: 'comment', by: 'codex', text: 'Found it' },
      { kind: 'summary', by: 'codex', text: 'Fixed.' },
    ]);
    expect(await s.read(run.id)).toMatchObject({ status: 'succeeded', output: 'Fixed.', outputTokens: 40 });
    const first = await mcp.call('list_issues', { first: 1 });
    expect(await mcp.call('list_issues', { after: first.next })).toMatchObject({
      issues: [{ title: 'Not its own' }],
      next: null,
    });
  });

  it.concurrent("reads definitions and runs and starts runs, with the key's access", async () => {
    const s = await world.scene({ model: () => 'x'.repeat(50_000) });
    await s.define([
      { kind: 'agent', instructions: 'Be brief.' },
      { kind: 'agent', name: 'hidden', visibility: 'private' },
    ]);
    const [mcp, viewer] = await Promise.all([
      s.person('member').then(connect),
      s.person('viewer').then(connect),
    ]);
    expect((await mcp.call('list_definitions')).definitions).toMatchObject([{ name: 'main' }]);
    expect((await mcp.call('get_definition', { name: 'main' })).yaml).toContain('instructions: Be brief.');
    for (const name of ['hidden', 'small'])
      await expect(mcp.call('get_definition', { name })).rejects.toThrow('NOT_FOUND');
    await expect(mcp.call('start_run', { name: 'main', inptu: 'hi' })).rejects.toThrow('inptu');

    const start = () => mcp.call('start_run', { name: 'main', input: 'hi', idempotencyKey: 'k' });
    const { id } = await start();
    expect((await start()).id).toBe(id);
    await s.ended(id);
    const read = await viewer.call('get_run', { id });
    expect(read).toMatchObject({ status: 'succeeded', input: 'hi', steps: [{ status: 'succeeded' }] });
    expect(read.output.length).toBeLessThan(21_000);
    expect((await mcp.call('list_runs', { of: 'main' })).runs).toMatchObject([{ id }]);
    expect((await mcp.call('list_runs', { search: 'hi', since: '1h' })).runs).toMatchObject([{ id }]);
    expect(await viewer.call('list_failures', { since: '1h' })).toEqual({ groups: [], groupCount: 0 });

    expect((await viewer.names()).filter((name) => !/^(get_|list_|whoami)/.test(name))).toEqual([]);
    await expect(viewer.call('start_run', { name: 'main' })).rejects.toThrow('start_run');
    expect((await (await connect(s)).names()).join()).not.toMatch(/approv|decide|secret|key/);
  });

  it.concurrent('needs an API key, which a session does not replace', async () => {
    const post = (headers: Record<string, string>) =>
      fetch(`${world.stack.url}/mcp`, { method: 'POST', headers });
    const authorization = `Bearer ${world.stack.operatorKey}`;
    expect((await post({ authorization: 'Bearer forge_made-up' })).status).toBe(401);
    expect((await post({ cookie: world.operatorCookie })).headers.get('www-authenticate')).toMatch(/^Bearer/);
    expect((await post({ authorization, origin: 'https://elsewhere.test' })).status).toBe(403);
  });

  it.concurrent('refuses a page whose name has been pointed at this machine', async () => {
    const headers = { host: 'elsewhere.test', origin: 'http://elsewhere.test' };
    const [response] = await once(get(`${world.stack.url}/mcp`, { headers }), 'response');
    expect(response.resume().statusCode).toBe(403);
  });
});

it.concurrent(
  'keeps a key that is tied to an agent from approvals, trust and keys, and ends it with the agent',
  async () => {
    const s = await world.scene();
    const issues = new Tracker(s);
    await s.define([
      { kind: 'agent', name: 'codex', connection: 'mcp' },
      { steps: [{ id: 'ask', approval: true }] },
    ]);
    await expect(issues.keyFor('codex', 'admin')).rejects.toMatchObject(
      refusal('BAD_INPUT', 'builder at most'),
    );
    await expect(issues.as(await s.person('member')).keyFor('codex')).rejects.toMatchObject(
      refusal('FORBIDDEN'),
    );
    const tied = await issues.keyFor('codex', 'builder');

    const runId = await s.start({}, tied);
    const [{ id }] = await s.pending(runId);
    for (const decision of ['approve', 'reject'])
      await expect(s.decide(id, decision, {}, tied)).rejects.toMatchObject(
        refusal('FORBIDDEN', 'Only a person'),
      );
    const many = `mutation { decideApprovals(approvals: [{ id: "${id}", revision: 0 }], decision: approve) { id } }`;
    await s.gql(many, {}, tied).catch(() => undefined);
    expect(await s.approval(id, tied)).toMatchObject({ status: 'pending', canApprove: false });
    expect((await s.gql(`{ run(id: "${runId}") { viaAgent { name } } }`)).run.viaAgent.name).toBe('codex');

    await s.define([{ kind: 'agent', name: 'made' }], tied.key);
    expect((await s.gql('{ definition(name: "made") { trusted } }')).definition.trusted).toBe(false);
    await expect(issues.as(tied).keyFor('made')).rejects.toMatchObject(refusal('FORBIDDEN', 'keys'));

    await s.gql('mutation { deleteDefinition(kind: agent, name: "codex") }');
    await expect(issues.as(tied).create()).rejects.toMatchObject(refusal('UNAUTHENTICATED'));
  },
);

describe("Forge's tools on an agent's allow-list", () => {
  const calling =
    (...toolCalls: ScriptedCall[]): ModelScript =>
    ({ toolResults }) =>
      toolResults.length > 0 ? toolResults.join('\n') : { toolCalls };

  it.concurrent('shows a run that others read nothing private, and lends it no trust or money', async () => {
    const s = await world.scene();
    const start = { id: 'start', tool: 'forge/start_run', args: { name: 'inner' } };
    const steps = [{ id: 'end', set: { done: true } }];
    await s.define([
      { name: 'inner', steps },
      { name: 'hidden', visibility: 'private', steps },
      { name: 'capped', limits: { spendUsd: 1 }, steps: [start] },
    ]);
    await s.define(
      [{ steps: [{ id: 'list', tool: 'forge/list_definitions' }, start] }],
      (await s.person('builder')).key,
    );
    const [untrusted, capped] = [await s.start(), await s.start({ name: 'capped' })];
    await Promise.all([s.decideNext(untrusted), s.decideNext(capped)]);
    const listed = JSON.stringify((await s.ended(untrusted)).visits[0].output);
    expect(['inner', 'hidden'].map((name) => listed.includes(name))).toEqual([true, false]);
    expect((await s.ended(capped)).error.message).toContain('outside that cap');
    expect((await s.gql('{ runs(of: "inner") { nodes { trusted } } }')).runs.nodes).toEqual([
      { trusted: false },
    ]);
  });

  it.concurrent('lets a step close its own issue and go on', async () => {
    const s = await world.scene();
    const close = { id: 'close', tool: 'forge/update_issue', args: { id: '{{input.id}}', status: 'done' } };
    await s.define([
      { name: 'inner', steps: [close] },
      {
        steps: [
          { id: 'inner', call: 'inner', input: '{{input}}' },
          { id: 'end', set: { went: true } },
        ],
      },
    ]);
    const { run } = await new Tracker(s).create({ assignee: 'main' });
    await s.decideNext(run.id);
    expect((await s.ended(run.id)).output).toEqual({ went: true });
  });

  it.concurrent('reads freely, and writes only after an approval', async () => {
    const s = await world.scene({
      model: calling(
        { name: 'forge/list_issues' },
        { name: 'forge/create_issue', args: { title: 'Approved' } },
        { name: 'forge/create_issue', args: { title: 'Rejected' } },
      ),
    });
    const issues = new Tracker(s);
    await issues.create({ title: 'Older' });
    await s.define([{ kind: 'agent', tools: ['forge/list_issues', 'forge/create_issue'] }]);
    const { id } = await s.chat('File them');
    const cards = await s.pending(id, 2);
    expect(s.requests[0]!.tools).toHaveLength(2);
    expect(await issues.titles('first: 9')).toEqual(['Older']);

    for (const card of cards) await s.decide(card.id, card.args.title === 'Approved' ? 'approve' : 'reject');
    expect((await s.ended(id)).output).toContain('"title":"Older"');
    expect(await issues.titles('first: 9')).toEqual(['Approved', 'Older']);
    expect((await issues.read('2')).author.name).toBe('main');
  });

  it.concurrent("does not copy its actor's conversation into a run that others can read", async () => {
    const s = await world.scene();
    await s.define([{ kind: 'agent', tools: ['forge/*'] }]);
    const chat = await s.chat('My salary is 12345');
    await s.ended(chat.id);
    s.answer(calling({ name: 'forge/get_run', args: { id: chat.id } }));
    expect((await s.ended(await s.start())).output).not.toContain('salary');
    expect((await s.ended((await s.chat('What did I say?')).id)).output).toContain('salary');
  });
});

describe('page context', () => {
  async function send(s: Scene, context: object, options?: { key: string }) {
    const query = `mutation ($context: PageRef) {
      sendMessage(name: "main", message: "What is this?", context: $context) { id conversationId context } }`;
    return (await s.gql(query, { context }, options)).sendMessage;
  }

  it.concurrent("goes with one message, and is read with the sender's access", async () => {
    const s = await world.scene();
    await s.define([
      { kind: 'agent' },
      { kind: 'agent', name: 'hidden', visibility: 'private', instructions: 'Hush' },
    ]);
    const issue = await new Tracker(s).create({ body: 'Invoice 88 is doubled' });
    const sent = await send(s, { kind: 'issue', id: issue.id });
    expect(sent.context.label).toBe('Issue #1: Fix the invoice');
    await s.ended(sent.id);
    await s.ended((await send(s, { kind: 'definition', id: 'hidden' })).id);
    await s.ended((await send(s, { kind: 'run', id: sent.id })).id);
    await s.ended((await s.chat('Thanks', sent.conversationId)).id);
    expect(s.prompts).toEqual([
      expect.stringMatching(/Invoice 88 is doubled.*What is this\?$/s),
      expect.stringContaining('instructions: Hush'),
      expect.stringContaining('"output":"ok"'),
      'Thanks',
    ]);

    const member = await s.person('member');
    for (const context of [
      { kind: 'definition', id: 'hidden' },
      { kind: 'run', id: sent.id },
    ])
      await expect(send(s, context, member)).rejects.toMatchObject(refusal('NOT_FOUND'));
  });
});
