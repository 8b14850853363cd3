import { createHmac } from 'node:crypto';
import { LIMITS } from '@forge/domain';
import { freePort } from '@forge/host';
import { Webhook } from 'standardwebhooks';
import { cliFor } from '../cli/helpers';
import { apply, onDefinition } from '../definitions/helpers';
import type { World } from '../support/world';
import { ASK, createHook, deliver, deliveries, ECHO, setTrigger, trigger } from './helpers';

const it = test.concurrent;
const typed = (type: string) => ({ 'content-type': type });
const FORM = typed('application/x-www-form-urlencoded');

export function webhookTests(world: World): void {
  async function hooked(target: object = ECHO, fields?: object, signing?: object) {
    const s = await world.scene();
    await s.define([{ ...target }]);
    return { s, url: await createHook(s, fields, signing) };
  }

  it('takes each kind of body as the input', async () => {
    const { url } = await hooked();
    const multipart = new FormData();
    multipart.append('a', 'é');
    const bodies: [unknown, Record<string, string>, unknown][] = [
      [{ a: [1] }, {}, { a: [1] }],
      [[1, 2], {}, [1, 2]],
      [42, {}, 42],
      ['"quoted"', typed('application/cloudevents+json'), 'quoted'],
      ['{"by":"curl"}', FORM, { by: 'curl' }],
      ['a=1&a=2&b=x+y', FORM, { a: ['1', '2'], b: 'x y' }],
      [multipart, {}, { a: 'é' }],
      ['disk {{full}}\0', {}, 'disk {{full}}\0'],
      ['007', {}, '007'],
      [Buffer.from('caf\xe9', 'latin1'), typed('text/plain; charset=iso-8859-1'), 'café'],
      [undefined, {}, ''],
    ];
    const replies = await Promise.all(
      bodies.map(([body, headers]) => deliver(`${url}?wait=60`, body, headers)),
    );
    expect(replies.map(({ code, output }) => [code, output?.input])).toEqual(
      bodies.map(([, , input]) => [200, input]),
    );
  });

  it('fills variables from the body, then the query, then its defaults, and names one that is missing', async () => {
    const variables = { order: {}, count: { default: 1 }, tone: { default: 'plain' }, region: {} };
    const { s, url } = await hooked(
      { ...ECHO, variables },
      { vars: { region: 'eu', tone: 'warm' }, message: '{{input.alerts.0.name}} for {{order}}' },
    );
    const body = { order: 'A1', alerts: [{ name: 'Disk' }], region: null };
    expect((await deliver(`${url}?order=Q&count=3`, body, { prefer: 'wait=60' })).output).toEqual({
      input: 'Disk for A1',
      vars: { order: 'A1', count: 3, tone: 'warm', region: 'eu' },
    });
    expect(await deliver(url, { alerts: [] })).toMatchObject({
      code: 400,
      refusal: expect.stringContaining('order'),
    });
    expect(await deliver(url, { order: 'A', alerts: [] })).toMatchObject({
      code: 400,
      refusal: expect.stringContaining('alerts.0'),
    });
    expect((await deliveries(s)).map(({ outcome, code }) => [outcome, code])).toEqual([
      ['accepted', null],
      ['refused', 'BAD_INPUT'],
      ['refused', 'BAD_INPUT'],
    ]);
  });

  it('answers 202 while the run waits, and its status address follows that one run', async () => {
    const { s, url } = await hooked(ASK);
    const { code, runId, statusUrl, status } = await deliver(`${url}?wait=200ms`);
    expect([code, status]).toEqual([202, expect.stringMatching(/queued|running|waiting/)]);
    const ended = fetch(`${statusUrl}?wait=60`);
    await s.decideNext(runId);
    expect(await (await ended).json()).toMatchObject({ runId, status: 'succeeded' });
    const other = await deliver(url);
    expect((await fetch(statusUrl.replace(runId, other.runId))).status).toBe(404);
  });

  it.each(['idempotency-key', 'webhook-id', 'x-github-delivery'])(
    'gives copies with one %s one run, also together at two APIs',
    async (header) => {
      const { s, url } = await hooked();
      const at = (index: number) => url.replace(world.stack.url, world.stack.apis[index % 2]!.url);
      const replies = await Promise.all(
        Array.from({ length: 10 }, (_, index) => deliver(at(index), { index }, { [header]: 'one' })),
      );
      expect(new Set(replies.map(({ code, runId }) => `${code} ${runId}`))).toEqual(
        new Set([`202 ${replies[0].runId}`]),
      );
      expect(replies.filter(({ duplicate }) => !duplicate)).toHaveLength(1);
      await deliver(url, {}, { [header]: 'two' });
      expect((await s.gql('{ runs { nodes { id } } }')).runs.nodes).toHaveLength(2);
    },
  );

  it('drops what its filter does not want, and repeats of a key within the window', async () => {
    const { s, url } = await hooked(ECHO, {
      filter: 'input.status == "firing"',
      dedupe: { key: '{{input.group}}', window: '1h' },
    });
    expect(await deliver(url, { status: 'resolved' })).toMatchObject({
      code: 200,
      filtered: true,
      runId: null,
    });
    const alert = async (group: string) => (await deliver(url, { status: 'firing', group })).runId;
    const [first, again, other] = await Promise.all([alert('a'), alert('a'), alert('b')]);
    expect([again === first, other === first]).toEqual([true, false]);
    const { id } = await trigger(s, 'webhook', 'hook');
    await world.stack.sql(
      `UPDATE webhook_keys SET expires_at = expires_at - interval '1h' WHERE trigger_id = $1`,
      [id],
    );
    expect(await alert('a')).not.toBe(first);
    const keyless = await Promise.all(
      [null, null, undefined].map((group) => deliver(url, { status: 'firing', group })),
    );
    expect(keyless.map(({ code, duplicate }) => [code, duplicate])).toEqual(keyless.map(() => [202, false]));
  });

  it('filters on variables as its run would have them', async () => {
    const { url } = await hooked(
      { ...ECHO, variables: { urgent: { default: false } } },
      { filter: 'vars.urgent == true' },
    );
    expect([(await deliver(`${url}?urgent=true`)).code, (await deliver(`${url}?urgent=false`)).code]).toEqual(
      [202, 200],
    );
  });

  it('pauses, and says why, once its owner cannot use what the target calls', async () => {
    const s = await world.scene();
    const { key } = await s.person('builder');
    await s.define([{ name: 'inner', ...ECHO }, { steps: [{ id: 'inner', call: 'inner' }] }], key);
    const url = await createHook(s);
    await s.define([{ name: 'inner', ...ECHO, visibility: 'private' }], key);
    expect((await deliver(url)).code).toBe(409);
    expect((await trigger(s, 'webhook', 'hook')).pauseReason).toContain(
      'uses something that is not shared with them',
    );
  });

  it("checks Standard Webhooks' signature over the raw bytes, and its age", async () => {
    const secret = `whsec_${Buffer.from('a key of twenty-four byte').toString('base64')}`;
    const { s, url } = await hooked(ECHO, {}, { scheme: 'standard', secret });
    const body = '{ "é":  1 }\r\n';
    const signed = (at: Date) => ({
      'webhook-id': 'msg_1',
      'webhook-timestamp': String(Math.floor(at.getTime() / 1000)),
      'webhook-signature': `v1,old ${new Webhook(secret).sign('msg_1', at, body)}`,
    });
    const first = await deliver(url, body, signed(new Date()));
    expect(first.code).toBe(202);
    expect((await deliver(url, body, { ...signed(new Date()), 'idempotency-key': 'new' })).runId).toBe(
      first.runId,
    );
    await deliver(url, '{"é":1}', signed(new Date()));
    await deliver(url, body, signed(new Date(Date.now() - 600_000)));
    expect((await deliver(url, body)).code).toBe(401);
    expect((await deliveries(s)).slice(2).map(({ reason }) => reason)).toEqual(
      [/does not match/, /more than 5 minutes/, /needs the headers/].map((text) =>
        expect.stringMatching(text),
      ),
    );
  });

  it("checks GitHub's signature, until signing is turned off", async () => {
    const { s, url } = await hooked(ECHO, {}, { scheme: 'github', secret: 'a shared secret' });
    const body = 'payload=%7B%7D';
    const headers = {
      ...FORM,
      'x-hub-signature-256': `sha256=${createHmac('sha256', 'a shared secret').update(body).digest('hex')}`,
    };
    expect([
      (await deliver(url, body, headers)).code,
      (await deliver(url, `${body}&a`, headers)).code,
    ]).toEqual([202, 401]);
    await s.gql('mutation { setWebhookSigning(name: "hook") { name } }');
    expect((await deliver(url, body)).code).toBe(202);
  });

  it('refuses what it cannot take, logs why, and keeps its address out of the logs', async () => {
    const { s, url } = await hooked();
    expect((await fetch(url)).status).toBe(405);
    expect((await deliver(url, Buffer.alloc(LIMITS.webhookBytes + 1, 'a'))).code).toBe(413);
    expect((await deliver(url, '{"a":', typed('application/json'))).code).toBe(400);
    expect((await deliver(url, '['.repeat(100_000), typed('application/json'))).code).toBe(400);
    await setTrigger(s, 'pause', 'webhook', 'hook');
    expect((await deliver(url)).code).toBe(409);
    await setTrigger(s, 'resume', 'webhook', 'hook');
    expect((await deliver(url, 'x'.repeat(5 * 2 ** 20))).code).toBe(202);
    expect((await deliveries(s)).map(({ code }) => code)).toEqual([
      'WRONG_METHOD',
      'TOO_LARGE',
      'BAD_INPUT',
      'BAD_INPUT',
      'CONFLICT',
      null,
    ]);
    expect((await deliver(`${url}x`)).code).toBe(404);
    const stored = await world.stack.sql(
      'SELECT t::text FROM triggers t UNION ALL SELECT a::text FROM audit_entries a',
    );
    expect(world.stack.logs() + JSON.stringify(stored)).not.toContain(url.split('/').at(-1));
  });

  it('shows its address once, keeps it through a change and a renaming, and loses it to a rotation or deletion', async () => {
    const s = await world.scene();
    await s.define([ECHO]);
    const forge = cliFor(world.stack, s.key);
    const file = (message: string) => ({
      stdin: `kind: webhook\nname: first\ntarget: main\nmessage: ${message}\n`,
    });
    const [url = ''] = /http\S+\/hooks\/\S+/.exec((await forge(['apply', '-'], file('a'))).stdout) ?? [];
    expect((await forge(['apply', '-'], file('b'))).stdout).not.toContain('/hooks/');
    await s.gql('mutation { renameTrigger(kind: webhook, name: "first", to: "hook") { name } }');
    expect((await deliver(`${url}?wait=60`)).output.input).toBe('b');
    const rotated = (await forge.json(['webhooks', 'rotate', 'hook'])).url;
    expect([(await deliver(url)).code, (await deliver(rotated)).code]).toEqual([404, 202]);
    await onDefinition(world.stack, 'deleteDefinition', 'webhook/hook', '', { key: s.key });
    expect((await deliver(rotated)).code).toBe(404);

    const made = await forge.json([
      'webhooks',
      'create',
      'hook',
      '--target',
      'main',
      '--message',
      'Hi {{input.who}}',
    ]);
    expect((await deliver(`${made.url}?wait=60`, { who: 'you' })).output.input).toBe('Hi you');
  });

  it('lets only an admin expose what is trusted', async () => {
    const s = await world.scene();
    const { key } = await s.person('builder');
    await s.define([ECHO], key);
    const url = await createHook(s, {}, undefined, { key });
    await onDefinition(world.stack, 'trustDefinition', 'workflow/main', '{ id }', { key: s.key });
    expect((await s.ended((await deliver(url)).runId)).trusted).toBe(false);
    await expect(
      apply(world.stack, [{ kind: 'webhook', name: 'more', target: 'main' }], { key }),
    ).rejects.toThrow(/only an admin/);
    const { rotateWebhook } = await s.gql('mutation { rotateWebhook(name: "hook") { url } }');
    expect((await s.ended((await deliver(rotateWebhook.url)).runId)).trusted).toBe(true);
  });

  it("accepts a delivery without Temporal, and obeys the operator's rate and switch", async () => {
    const { s, url } = await hooked();
    const [cutOff, off] = await Promise.all(
      [
        { TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}`, FORGE_WEBHOOK_RATE: '2' },
        { FORGE_WEBHOOKS: 'off' },
      ].map((env) => world.stack.startApi(env, '/healthz')),
    );
    const replies = await Promise.all(
      [1, 2, 3].map(() => deliver(url.replace(world.stack.url, cutOff!.url))),
    );
    replies.sort((a, b) => a.code - b.code);
    expect(replies.map(({ code }) => code)).toEqual([202, 202, 429]);
    expect(Number(replies[2].headers.get('retry-after'))).toBeGreaterThan(0);
    expect(await deliver(url.replace(world.stack.url, off!.url))).toMatchObject({
      code: 403,
      refusal: expect.stringContaining('turned webhooks off'),
    });
    await Promise.all([cutOff!.kill('SIGKILL'), off!.kill('SIGKILL')]);
    expect((await s.ended(replies[0].runId)).status).toBe('succeeded');
  });
}
