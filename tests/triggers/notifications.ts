import { Webhook } from 'standardwebhooks';
import type { MailServer } from '../support/mail-server';
import type { Scene } from '../support/scene';
import { until } from '../support/until';
import { never, type World } from '../support/world';
import { ASK, createHook, deliver, ECHO, notifications, notified } from './helpers';

const it = test.concurrent;
const FAIL = {
  steps: [{ id: 'no', set: { a: 1 }, stop: { if: 'true', status: 'failed', reason: 'Out of stock' } }],
};
const POST = { steps: [{ id: 'tell', notify: { channel: 'ops', text: '{{input}}' } }] };
const SIGNING_SECRET = `whsec_${Buffer.from('the key of a test channel').toString('base64')}`;
const HOSTILE =
  '<script>alert(1)</script> <!channel> *bold* & <https://evil.example|click>\r\nBcc: spy@example.test';

/** Waits until every send to the channel `ops` has ended. */
function settled(s: Scene, count = 1): Promise<any[]> {
  return until(async () => {
    const { nodes } = (await s.gql('{ sends(channel: "ops") { nodes { event status attempts error } } }'))
      .sends;
    return (
      nodes.length >= count &&
      nodes.every(({ status }: any) => !/pending|sending/.test(status)) &&
      nodes.reverse()
    );
  });
}

export function notificationTests(world: World, mail: () => MailServer): void {
  const mailed = (address: string, count = 1) =>
    until(() => mail().to(address).length >= count && mail().to(address));

  async function withChannel(
    type: 'slack' | 'webhook',
    handle: Parameters<World['api']>[0],
    fields: object = {},
  ) {
    const [s, api] = await Promise.all([world.scene(), world.api(handle)]);
    await s.secret('ADDRESS', `${api.url}/services/T0/B0/the-token`);
    await s.secret('SIGNING', SIGNING_SECRET);
    const signing = type === 'webhook' && { signingSecret: { secret: 'SIGNING' } };
    await s.define([
      { kind: 'channel', name: 'ops', type, url: { secret: 'ADDRESS' }, ...signing, ...fields },
    ]);
    return { s, api };
  }

  it('asks approvers in the console and by mail, with a link that decides nothing', async () => {
    const s = await world.scene();
    const [asked, quiet, other] = await Promise.all(
      ['asked', 'quiet', 'other'].map((label) => s.person('member', label)),
    );
    await s.gql('mutation { setPreference(key: "mail", value: false) }', {}, { key: quiet!.key });
    const approval = { approvers: [asked!.email, quiet!.email], message: '{{input}}' };
    const id = await s.begin(
      { title: 'Pay\r\nBcc: spy@example.test', steps: [{ id: 'ask', approval }] },
      { input: HOSTILE },
    );
    const [{ id: approvalId }] = await s.pending(id);

    const [letter] = await mailed(asked!.email);
    expect(letter).toMatchObject({
      recipients: [asked!.email],
      subject: expect.stringContaining('waits for a decision'),
    });
    expect(letter!.headers.has('bcc')).toBe(false);
    expect(letter!.html).toContain('&lt;script&gt;');
    expect(letter!.html).not.toContain('<script>');
    const [link = ''] = /http:\/\/127\S+/.exec(letter!.text!) ?? [];
    expect(link).toBe(`${world.stack.url}/inbox/${approvalId}?workspace=${s.workspaceId}`);
    for (const method of ['HEAD', 'GET', 'POST'])
      await fetch(link, { method, headers: { cookie: asked!.cookie } });
    expect((await s.approval(approvalId)).status).toBe('pending');

    expect(await notified(s, 1, { key: quiet!.key })).toMatchObject([
      { event: 'waiting', path: `/inbox/${approvalId}`, readAt: null },
    ]);
    expect(await s.gql('mutation { markNotificationsRead }', {}, { key: quiet!.key })).toEqual({
      markNotificationsRead: 0,
    });
    expect(await s.gql('{ unreadNotifications }', {}, { key: asked!.key })).toEqual({
      unreadNotifications: 1,
    });
    expect(await notifications(s, { key: other!.key })).toEqual([]);
    expect((await s.gql('{ sends { nodes { person { name } } } }')).sends.nodes).toEqual([
      { person: { name: asked!.name } },
    ]);
  });

  it('tells of an escalation, and of a fan-out of questions once', async () => {
    const s = await world.scene({ tools: { pay: () => 'paid' }, toolOptions: { pay: { approval: true } } });
    const [first, boss] = await Promise.all([s.person('member', 'first'), s.person('member', 'boss')]);
    await s.begin({
      steps: [{ id: 'ask', approval: { approvers: [first.email], timeout: '2s', escalateTo: [boss.email] } }],
    });
    expect((await mailed(boss.email))[0]!.subject).toMatch(/^Escalated/);

    await s.pending(
      await s.begin({ steps: [{ id: 'all', each: [1, 2, 3], concurrency: 3, tool: 'billing/pay' }] }),
      3,
    );
    await notified(s, 1);
    const notices = await world.stack.sql(
      `SELECT FROM notices WHERE workspace_id = $1 AND event = 'waiting'`,
      [s.workspaceId],
    );
    expect(notices).toHaveLength(2);
  });

  it("tells a list what it asked to hear, and with none, a trigger's owner of a failure", async () => {
    const s = await world.scene();
    const [owner, usual, keen] = await Promise.all([
      s.person('builder', 'owner'),
      s.person('member', 'usual'),
      s.person('member', 'keen'),
    ]);
    await s.define([FAIL], owner.key);
    await deliver(await createHook(s, {}, undefined, { key: owner.key }));
    expect(await mailed(owner.email)).toMatchObject([
      { subject: 'main failed', text: expect.stringContaining('Out of stock') },
    ]);

    const notify = [usual.email.toUpperCase(), { to: keen.email, on: 'finished' }];
    const url = await createHook(s, { name: 'listed', notify }, undefined, { key: owner.key });
    const events = async (count: number, { key }: { key: string }) =>
      (await notified(s, count, { key })).map(({ event }) => event);
    await deliver(url);
    await events(1, keen);
    await s.define([ASK], owner.key);
    const { runId } = await deliver(url);
    await events(2, usual);
    await s.decideNext(runId);
    expect(await events(2, keen)).toEqual(['failed', 'finished']);
    expect(await events(2, usual)).toEqual(['failed', 'waiting']);
    expect(await events(2, owner)).toEqual(['failed', 'waiting']);
  });

  it('tells nobody of a run that is hidden from them', async () => {
    const s = await world.scene();
    const [outside, admin] = await Promise.all([s.person('member'), s.person('admin')]);
    await s.run({ ...FAIL, visibility: 'private', notify: [outside.email, admin.email] });
    await notified(s, 1, { key: admin.key });
    expect(await world.stack.sql('SELECT FROM notifications WHERE user_id = $1', [outside.userId])).toEqual(
      [],
    );
  });

  it('posts text to Slack as text, and keeps the address out of its log', async () => {
    const replies = [{ body: 'ok' }, { status: 404, body: 'no_service /services/T0/B0/the-token' }];
    const { s, api } = await withChannel('slack', () => replies.shift());
    expect(await s.run(POST, { input: HOSTILE })).toMatchObject({ status: 'succeeded', output: null });
    await settled(s);
    const { blocks, text, mrkdwn } = api.requests[0]!.json;
    expect(blocks[1].text).toMatchObject({
      type: 'plain_text',
      text: expect.stringContaining('&lt;!channel&gt; *bold* &amp;'),
    });
    expect([text, mrkdwn]).toEqual([expect.not.stringMatching(/[<>]/), false]);

    await s.gql('mutation { testChannel(name: "ops") }');
    const [, tested] = await settled(s, 2);
    expect(tested).toMatchObject({
      event: 'test',
      status: 'failed',
      error: expect.stringContaining('no_service'),
    });
    expect(tested.error + world.stack.logs()).not.toContain('the-token');
  });

  it('signs a webhook, and retries it under one id', async () => {
    const statuses = [500, 200];
    const { s, api } = await withChannel('webhook', () => ({ status: statuses.shift() }));
    const { id } = await s.run({ ...FAIL, notify: 'ops' });
    expect(await settled(s)).toMatchObject([{ status: 'sent', attempts: 2 }]);
    expect(new Set(api.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
    for (const { body, headers } of api.requests) {
      expect(new Webhook(SIGNING_SECRET).verify(body, headers as any)).toMatchObject({
        type: 'failed',
        data: { runId: id, text: 'Out of stock' },
      });
    }
  });

  it('holds up no run for an alert that is never answered', async () => {
    const { s, api } = await withChannel('webhook', never);
    const id = await s.begin({ notify: 'ops', ...ASK });
    await until(() => api.requests.length === 1);
    await s.decideNext(id);
    expect((await s.ended(id)).status).toBe('succeeded');
  });

  it.each([0, 502, 503, 504])(
    "asks before it sends a step's message again after the answer %i",
    async (status) => {
      const { s, api } = await withChannel('webhook', (_request, response) =>
        api.requests.length > 1 ? {} : status ? { status } : void response.destroy(),
      );
      const id = await s.begin({ steps: [{ ...POST.steps[0], approval: true }] }, { input: 'Refunded' });
      const previews = [{ notify: { channel: 'ops', text: 'Refunded' } }];
      expect([(await s.pending(id))[0].previews, api.requests]).toEqual([previews, []]);
      await s.decideNext(id);
      expect(await s.pending(id)).toMatchObject([{ kind: 'unknownOutcome', previews }]);
      expect(await settled(s)).toMatchObject([{ status: 'unknown', attempts: 1 }]);
      expect(api.requests).toHaveLength(1);

      await s.decideNext(id);
      expect((await s.ended(id)).status).toBe('succeeded');
      expect(await settled(s)).toMatchObject([{ status: 'sent', attempts: 2 }]);
      expect(new Set(api.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
    },
  );

  it("waits out a 429 to a step's message, and refuses one that is too long to send whole", async () => {
    const replies = [{ status: 429 }, {}];
    const { s, api } = await withChannel('slack', () => replies.shift());
    expect((await s.run(POST, { input: 'hi' })).status).toBe('succeeded');
    expect((await s.run(POST, { input: 'x'.repeat(30_001) })).error.message).toContain('the limit is 30,000');
    expect(api.requests).toHaveLength(2);
  });

  it("shows a called workflow's message to whoever approves each call", async () => {
    const { s } = await withChannel('slack', () => ({}));
    await s.define([{ name: 'child', ...POST }]);
    const id = await s.begin({
      steps: [{ id: 'go', call: 'child', input: 'Refunded', approval: { eachCall: true } }],
    });
    await s.decideNext(id);
    expect(await s.pending(id)).toMatchObject([
      { summary: 'Post to ops: Refunded', previews: [{ notify: { channel: 'ops', text: 'Refunded' } }] },
    ]);
  });

  it("ends a step's mail as the server did, and mails nobody twice", async () => {
    const s = await world.scene();
    const to = ['first@example.test', 'second@example.test'];
    const mailing = { kind: 'channel', name: 'ops', type: 'email' };
    await s.define([{ ...mailing, to }]);
    mail().refusals.set(to[1]!, [451, 0, 451, 550]);
    expect((await s.run(POST, { input: 'hi' })).status).toBe('succeeded');
    expect(to.map((address) => mail().to(address).length)).toEqual([1, 1]);

    const partly = await s.run(POST, { input: 'hi' });
    expect(partly.error.code).toBe('channel_error');
    await expect(s.retry(partly.id)).rejects.toMatchObject({ code: 'CONFIRMATION_REQUIRED' });
  });

  it('retries mail that the server defers, and gives up on what it refuses', async () => {
    const s = await world.scene();
    await s.define([{ kind: 'channel', name: 'ops', type: 'email', to: 'desk@example.test' }]);
    mail().refusals.set('desk@example.test', [451, 0, 550]);
    await s.run({ ...ECHO, notify: { to: 'ops', on: 'finished' } });
    await settled(s);
    await s.start();
    expect(await settled(s, 2)).toMatchObject([
      { status: 'sent', attempts: 2 },
      { status: 'failed', attempts: 1 },
    ]);
    expect(mail().to('desk@example.test')).toMatchObject([{ subject: 'main succeeded' }]);
  });

  it('mails a deferred address again, and the others once', async () => {
    const s = await world.scene();
    const to = ['quick@example.test', 'slow@example.test'];
    await s.define([{ kind: 'channel', name: 'ops', type: 'email', to }]);
    mail().refusals.set(to[1]!, [451]);
    await s.run({ ...FAIL, notify: 'ops' });
    expect(await settled(s)).toMatchObject([{ status: 'sent', attempts: 2 }]);
    expect(to.map((address) => mail().to(address).length)).toEqual([1, 1]);
  });

  it.each([
    [{ status: 404 }, 'failed', 0],
    [{ status: 302, headers: { location: '/login' } }, 'failed', 3],
    [{ status: 500 }, 'unknown', 3],
  ])('fails a step whose message got %j, and tells the admins once', async (reply, status, listed) => {
    const { s, api } = await withChannel('slack', ({ method }) => (method === 'POST' ? reply : {}));
    const run = await s.run(
      { steps: [{ ...POST.steps[0], each: [1, 2, 3], concurrency: 3 }] },
      { input: 'hi' },
    );
    expect(run.status).toBe('failed');
    expect(await settled(s, 3)).toMatchObject([{ status }, { status }, { status }]);
    const alerts = await world.stack.sql(
      `SELECT FROM notices WHERE workspace_id = $1 AND event = 'undelivered'`,
      [s.workspaceId],
    );
    const { retryPlan } = await s.gql(`{ retryPlan(id: "${run.id}") { sideEffects { tool } } }`);
    expect([api.requests.length, alerts.length, retryPlan.sideEffects.length]).toEqual([3, 1, listed]);
  });

  it("keeps an untrusted run's words out of a channel that it merely lists", async () => {
    const { s, api } = await withChannel('slack', () => ({}));
    await s.define([{ ...FAIL, notify: 'ops' }], (await s.person('builder')).key);
    await s.start();
    await settled(s);
    expect(api.requests[0]!.body).toContain('main failed');
    expect(api.requests[0]!.body).not.toContain('Out of stock');
  });

  it('keeps untrusted steps off a channel that does not allow them', async () => {
    const { s, api } = await withChannel('slack', () => ({}));
    await s.define([POST], (await s.person('builder')).key);
    expect((await s.ended(await s.start({ input: 'hi' }))).error).toMatchObject({ code: 'not_allowed' });
    expect(api.requests).toEqual([]);
  });
}
