import { createHmac, createPublicKey, verify } from 'node:crypto';
import { ExactNumber } from '@forge/domain';
import { cliFor } from '../cli/helpers';
import type { Received } from '../support/http-server';
import type { SceneOptions } from '../support/scene';
import { until } from '../support/until';
import { gate, never, useWorld } from '../support/world';
import { refusal, Tracker } from './tracker';

const world = useWorld({ env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });

/** With the agent `main`. */
async function setUp(agent: object = {}, options?: SceneOptions) {
  const s = await world.scene(options);
  await s.define([{ kind: 'agent', ...agent }]);
  return { s, issues: new Tracker(s) };
}

const signed = ({ headers, body }: Received) =>
  `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;

describe('the tracker', () => {
  it.concurrent('numbers issues, records each change, and filters', async () => {
    const { s, issues } = await setUp();
    const [ada, viewer] = await Promise.all([s.person('member'), s.person('viewer')]);
    const made = await Promise.all(['a', 'b', '100%'].map((title) => issues.create({ title })));
    expect(made.map(({ number }) => number).sort()).toEqual([1, 2, 3]);
    const [{ id, number }] = made;

    await issues.update(`#${number}`, { body: 'See *this*', priority: 'high' });
    await issues.assign(id, ada.email.toUpperCase());
    await issues.as(ada).comment(id, 'On it');
    await expect(issues.assign(id, viewer.email)).rejects.toMatchObject(refusal('BAD_INPUT', 'viewer'));
    await expect(issues.comment(id, ' ')).rejects.toMatchObject(refusal('BAD_INPUT', 'empty'));
    await expect(issues.comment(id, 'x'.repeat(100_001))).rejects.toMatchObject(refusal('TOO_LARGE'));
    await expect(issues.create({ assignee: 'nobody' })).rejects.toMatchObject(refusal('NOT_FOUND'));
    await issues.update(id, { status: 'done' });

    const { activity, run } = await issues.as(viewer).read(id);
    expect(run).toBeNull();
    expect(activity.map((each: any) => [each.kind, each.text ?? each.value ?? each.assignee?.name])).toEqual([
      ['created', undefined],
      ['edited', 'body'],
      ['priority', 'high'],
      ['assigned', ada.name],
      ['comment', 'On it'],
      ['status', 'done'],
    ]);
    expect(await issues.as(ada).titles('mine: true, status: done, priority: high')).toEqual(['a']);
    expect(await issues.titles('search: "%"')).toEqual(['100%']);
    expect(await issues.titles('unassigned: true')).toHaveLength(2);
  });

  it.concurrent('works from the command line', async () => {
    const { s } = await setUp({}, { model: () => 'Refunded.' });
    const forge = cliFor(world.stack, s.key);
    const { id, runId } = await forge.json([
      'issues',
      'create',
      'Refund',
      '--body',
      'Order 7',
      '--assign',
      'main',
    ]);
    await s.ended(runId);
    expect((await forge(['issues', 'get', '1'])).stdout).toMatch(/#1 Refund\ndone.*Order 7.*Refunded\./s);
    expect(await forge.json(['issues', 'list', '--status', 'done'])).toMatchObject([{ id, runId }]);
  });
});

describe('an agent that Forge runs', () => {
  it.concurrent('is dispatched once however often it is asked, and its reply is the summary', async () => {
    const held = gate<string>();
    const { s, issues } = await setUp({}, { model: () => held });
    const { id } = await issues.create({ body: 'The total is {{wrong}}.' });
    await issues.comment(id, 'It is invoice 88.');
    const assigned = await Promise.all([1, 2, 3, 4].map(() => issues.assign(id, 'main')));
    const [{ run }] = assigned;
    expect(assigned.map((each) => each.run.id)).toEqual(Array(4).fill(run.id));
    expect(assigned[0]).toMatchObject({
      status: 'inProgress',
      run: { trigger: 'issue', dispatchPath: 'forge' },
    });
    await expect(issues.complete(id, { summary: 'Me' })).rejects.toMatchObject(refusal('CONFLICT'));

    held.open('Corrected it.');
    await s.ended(run.id);
    await issues.assign(id, 'main');
    expect(s.prompts).toEqual([expect.stringMatching(/Fix the invoice.*\{\{wrong}}.*invoice 88/s)]);
    expect(await issues.read(id)).toMatchObject({
      status: 'done',
      run: { id: run.id, inputTokens: 10, outputTokens: 5 },
      summaries: [{ text: 'Corrected it.', value: 'succeeded', author: { name: 'main' } }],
    });
  });

  it.concurrent('is stopped by reassigning, unassigning and closing', async () => {
    const { s, issues } = await setUp({}, { model: never });
    await s.define([{ kind: 'agent', name: 'other' }]);
    const { id, run } = await issues.create({ assignee: 'main' });
    await until(() => s.requests.length === 1);
    expect((await issues.assign(id, 'other')).run.id).not.toBe(run.id);
    await until(() => s.requests[0]!.aborted);
    expect(await issues.assign(id)).toMatchObject({ status: 'todo', run: null, assignee: null });
    await issues.assign(id, 'main');
    await issues.update(id, { status: 'cancelled' });

    const { status, summaries } = await issues.read(id);
    expect(status).toBe('cancelled');
    expect(summaries.map(({ value, text }: any) => `${value}: ${text}`)).toEqual(
      ['reassigned', 'unassigned', 'closed'].map((what) => `cancelled: operator ${what} the issue.`),
    );
  });

  it.concurrent('leaves a failed issue open, and a retry takes it up', async () => {
    const { s, issues } = await setUp({}, { model: () => ({ status: 400 }) });
    const { id, run } = await issues.create({ assignee: 'main' });
    await s.ended(run.id);
    expect(await issues.read(id)).toMatchObject({ status: 'todo', summaries: [{ value: 'failed' }] });

    s.answer(() => 'Second time.');
    const retry = await s.ended(await s.retry(run.id));
    expect(await issues.read(id)).toMatchObject({
      status: 'done',
      run: { id: retry.id },
      summaries: [{ value: 'failed' }, { text: 'Second time.' }],
    });
    await issues.assign(id);
    await expect(s.retry(run.id)).rejects.toMatchObject(refusal('CONFLICT', 'reassigned'));
  });

  it.concurrent(
    "gives a workflow the issue by path, and hides a private one's name and summary",
    async () => {
      const s = await world.scene();
      const issues = new Tracker(s);
      await s.define([
        { visibility: 'private', steps: [{ id: 'read', set: { title: 'input.title' } }] },
        { kind: 'agent', name: 'needy', variables: { order: {} } },
      ]);
      await expect(issues.create({ assignee: 'needy' })).rejects.toMatchObject(refusal('BAD_INPUT', 'order'));
      const { id, number, run } = await issues.create({ assignee: 'main' });
      expect(number).toBe(1);
      expect((await s.ended(run.id)).output).toEqual({ title: 'Fix the invoice' });

      const seen = await issues.as(await s.person('member')).read(id);
      expect(seen).toMatchObject({ status: 'done', run: null, summaries: [], assignee: { handle: null } });
      expect(JSON.stringify(seen)).not.toContain('main');
    },
  );
});

describe('an agent with a webhook', () => {
  it.concurrent('gets a signed post with one id through retries, and reports back', async () => {
    const statuses = [503, 200];
    const receiver = await world.api(() => ({ status: statuses.shift() }));
    const s = await world.scene();
    const issues = new Tracker(s);
    await s.secret('SIGNING', 'a shared secret', { hosts: ['127.0.0.1'] });
    await s.define([
      {
        kind: 'agent',
        webhookUrl: receiver.url,
        webhookSecret: { secret: 'SIGNING' },
        webhookRepeatable: true,
      },
    ]);
    const { id, run } = await issues.create({ assignee: 'main' });
    await until(async () => (await issues.read(id)).run.waitingFor[0]?.kind === 'report');

    expect(receiver.requests).toHaveLength(2);
    for (const post of receiver.requests) {
      const signature = createHmac('sha256', 'a shared secret').update(signed(post)).digest('base64');
      expect(post.headers).toMatchObject({ 'webhook-id': run.id, 'webhook-signature': `v1,${signature}` });
      expect(post.json).toMatchObject({ type: 'issue.assigned', data: { runId: run.id, issue: { id } } });
    }

    await expect(issues.report(id)).rejects.toMatchObject(refusal('BAD_INPUT', 'runId'));
    const agent = issues.as(await issues.keyFor('main'));
    const reported = await agent.report(id, { runId: run.id, step: 'Reading logs', inputTokens: 900 });
    expect(reported.run).toMatchObject({ currentStep: 'Reading logs', inputTokens: 900, costUsd: null });
    const spent = async () => (await s.gql('{ usage { total { costUsd unpricedRuns } } }')).usage.total;
    expect(await spent()).toEqual({ costUsd: 0, unpricedRuns: 1 });
    await agent.report(id, { runId: run.id, costUsd: 0.1 });
    const costUsd = new ExactNumber('0.25000000000000000001');
    await agent.complete(id, { runId: run.id, summary: 'Patched.', costUsd });
    expect(await spent()).toEqual({ costUsd: 0.25, unpricedRuns: 0 });
    expect(await issues.read(id)).toMatchObject({
      status: 'done',
      run: { status: 'succeeded', costUsd: 0.25 },
      summaries: [{ text: 'Patched.', author: { name: 'main' }, actingFor: { name: 'operator' } }],
    });
    await expect(agent.complete(id, { summary: 'Again' })).rejects.toMatchObject(refusal('GONE'));
    await world.stack.temporal.workflow.getHandle(run.id).result();
    expect(s.requests).toEqual([]);
  });

  it.concurrent(
    'is signed with its own key pair if it has no secret, and may finish before it answers',
    async () => {
      const receiver = await world.api(async ({ json: { data } }) => {
        await issues.complete(data.issue.id, { runId: data.runId, summary: 'No access.', failed: true });
        return { status: 200 };
      });
      const { s, issues } = await setUp({ webhookUrl: receiver.url });
      const { id, run } = await issues.create({ assignee: 'main' });
      expect((await s.ended(run.id)).error).toEqual({ code: 'agent_failed', message: 'No access.' });
      expect(await issues.read(id)).toMatchObject({ status: 'todo', summaries: [{ text: 'No access.' }] });

      const { webhookPublicKey } = (await s.gql('{ definition(name: "main") { webhookPublicKey } }'))
        .definition;
      const x = Buffer.from(webhookPublicKey.replace('whpk_', ''), 'base64').toString('base64url');
      const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } });
      const [post] = receiver.requests;
      const signature = Buffer.from(String(post!.headers['webhook-signature']).replace('v1a,', ''), 'base64');
      expect(verify(null, Buffer.from(signed(post!)), key, signature)).toBe(true);
    },
  );

  it.concurrent.each([500, 503, 504])(
    'is not posted to again after a %i, and its report settles the question',
    async (status) => {
      const receiver = await world.api(() => ({ status }));
      const { s, issues } = await setUp({ webhookUrl: receiver.url });
      const { id, run } = await issues.create({ assignee: 'main' });
      const [question] = await s.pending(run.id);
      expect(question.kind).toBe('unknownOutcome');
      await issues.report(id, { runId: run.id, step: 'On it' });
      await until(async () => (await issues.read(id)).run.waitingFor[0]?.kind === 'report');
      expect([(await s.approval(question.id)).status, receiver.requests.length]).toEqual(['withdrawn', 1]);
    },
  );

  it.concurrent.each([
    [{ status: 410 }, '410'],
    [{ status: 302, headers: { location: '/sign-in' } }, 'redirected'],
  ])('fails at once when the receiver answers %j', async (reply, reason) => {
    const receiver = await world.api(() => reply);
    const { s, issues } = await setUp({ webhookUrl: receiver.url });
    const { id, run } = await issues.create({ assignee: 'main' });
    await s.ended(run.id);
    expect((await issues.read(id)).summaries).toMatchObject([{ text: expect.stringContaining(reason) }]);
    expect(receiver.requests).toHaveLength(1);
  });
});

describe('an agent that claims its work', () => {
  it.concurrent('cannot take up again what was stopped, and ends its run by closing the issue', async () => {
    const { s, issues } = await setUp({ connection: 'mcp' });
    const agent = issues.as(await issues.keyFor('main'));
    const { id, run } = await issues.create({ assignee: 'main' });
    await s.define([{ kind: 'agent', connection: 'mcp', variables: { added: {} } }]);
    await agent.claim(id);
    await s.cancel(run.id);
    await s.define([{ kind: 'agent', connection: 'mcp' }]);
    await expect(agent.claim(id)).rejects.toMatchObject(refusal('CONFLICT', 'assigns it again'));
    const again = await issues.assign(id, 'main');
    await agent.update(id, { status: 'done' });
    expect(await s.status(again.run.id)).toBe('cancelled');
  });

  it.concurrent('may be a person, who reports with no run and hands the issue on', async () => {
    const s = await world.scene();
    const issues = new Tracker(s);
    const next = await s.person('member');
    const { id } = await issues.create();
    await issues.claim(id);
    expect((await issues.report(id, { step: 'Looking' })).status).toBe('inProgress');
    expect((await issues.assign(id, next.email)).status).toBe('todo');
    expect((await issues.as(next).claim(id)).status).toBe('inProgress');
  });

  it.concurrent('has one winner among many claimants, and only the winner reports', async () => {
    const { s, issues } = await setUp({ connection: 'mcp' });
    const { id, run, status } = await issues.create({ assignee: 'main' });
    expect(status).toBe('todo');
    expect((await s.waiting(run.id)).waitingFor).toMatchObject([{ kind: 'claim' }]);
    const claimants = await Promise.all(
      [1, 2, 3, 4, 5].map(async () => issues.as(await issues.keyFor('main'))),
    );
    await expect(claimants[0]!.report(id)).rejects.toMatchObject(refusal('CONFLICT', 'Claim'));

    const outcomes = await Promise.all(
      claimants.map((each) =>
        each.claim(id).then(
          () => 'won',
          (error) => error.code,
        ),
      ),
    );
    expect(outcomes.toSorted()).toEqual([...Array(4).fill('CONFLICT'), 'won']);
    expect(await issues.read(id)).toMatchObject({ status: 'inProgress', run: { status: 'running' } });
    const [winner, loser] = ['won', 'CONFLICT'].map((outcome) => claimants[outcomes.indexOf(outcome)]!);
    await expect(loser!.complete(id, { summary: 'Mine' })).rejects.toMatchObject(refusal('FORBIDDEN'));

    await issues.assign(id);
    await issues.assign(id, 'main');
    await loser!.claim(id);
    await expect(winner!.report(id, { runId: run.id })).rejects.toMatchObject(refusal('GONE', 'Stop'));
    expect((await loser!.complete(id, { summary: 'Done.' })).status).toBe('done');
  });

  it.concurrent("may take an issue that nobody has, but never another agent's", async () => {
    const { s, issues } = await setUp({ connection: 'mcp' });
    await s.define([{ kind: 'agent', name: 'other', connection: 'mcp' }]);
    const agents = await Promise.all(
      ['main', 'other'].map(async (name) => issues.as(await issues.keyFor(name))),
    );
    const { id } = await issues.create();
    const claims = await Promise.allSettled(agents.map((agent) => agent.claim(id)));
    expect(claims.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    expect(await world.stack.sql('SELECT FROM runs WHERE issue_id = $1', [id])).toHaveLength(1);

    const waiting = await issues.create({ assignee: 'main' });
    await expect(agents[1]!.claim(waiting.id)).rejects.toMatchObject(refusal('FORBIDDEN', 'another agent'));
  });
});

describe('the watchdog', () => {
  const limits = { staleAfter: '2s' };

  async function looked(runId: string, times: number): Promise<void> {
    const handle = world.stack.temporal.workflow.getHandle(runId);
    await until(async () => {
      const { events } = await handle.fetchHistory();
      return events!.filter((event) => event.timerFiredEventAttributes).length >= times;
    });
  }

  it.concurrent('leaves an unclaimed run alone, and closes a claimed one that falls silent', async () => {
    const { s, issues } = await setUp({ connection: 'mcp', limits });
    const { id, run } = await issues.create({ assignee: 'main' });
    await s.waiting(run.id);
    await looked(run.id, 2);
    await issues.claim(id);
    expect((await s.ended(run.id)).error).toMatchObject(
      refusal('stale', 'Nothing was heard from main for 2s'),
    );
    expect(await issues.read(id)).toMatchObject({ status: 'todo', summaries: [{ value: 'failed' }] });
    await expect(issues.report(id)).rejects.toMatchObject(refusal('GONE'));
  });

  it.concurrent('leaves a run that keeps reporting', async () => {
    const { issues } = await setUp({ connection: 'mcp', limits: { staleAfter: '4s' } });
    const { id } = await issues.create({ assignee: 'main' });
    await issues.claim(id);
    const past = Date.now() + 6000;
    await until(async () => (await issues.report(id)) && Date.now() > past);
    expect((await issues.complete(id, { summary: 'Done.' })).run.status).toBe('succeeded');
  });

  it.concurrent('leaves alone a run that is blocked on a person', async () => {
    const { s, issues } = await setUp({
      limits: { staleAfter: '4s' },
      steps: [{ id: 'ask', approval: true }],
    });
    const { run } = await issues.create({ assignee: 'main' });
    await s.pending(run.id);
    await looked(run.id, 2);
    await s.decideNext(run.id);
    expect((await s.ended(run.id)).status).toBe('succeeded');
  });
});
