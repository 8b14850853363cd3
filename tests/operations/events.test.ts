import { until } from '../support/until';
import { useWorld } from '../support/world';

const world = useWorld();
const it = test.concurrent;

const address = { id: 'address', set: { url: 'events.reply.url' } };
const reply = { id: 'reply', wait: { event: 'reply' } };
const hold = { id: 'hold', approval: true };

async function post(url: string, body?: string, headers: Record<string, string> = {}, method = 'POST') {
  const response = await fetch(url, { method, body, headers });
  return { status: response.status, ...((await response.json()) as object) };
}

async function begun(...steps: object[]) {
  const s = await world.scene();
  const id = await s.begin({ steps: [address, ...steps] });
  const run = await s.waiting(id);
  return { s, id, run, url: run.visits[0].output.url as string };
}

describe('an event', () => {
  it.each([
    ['application/json', '{"ok": true}', { ok: true }],
    ['application/x-www-form-urlencoded', '{"ok": true}', { ok: true }],
    ['application/x-www-form-urlencoded', 'ok=yes+please&n=1', { ok: 'yes please', n: '1' }],
    ['text/plain', 'a\0b', 'a\0b'],
  ])('sent as %s %j is the output of the wait, and a later one gets 410', async (type, body, output) => {
    const { s, id, run, url } = await begun(reply);
    expect(run.waitingFor).toMatchObject([{ kind: 'event', event: 'reply', until: null }]);
    expect(await post(url, body, { 'content-type': type })).toEqual({
      status: 202,
      runId: id,
      duplicate: false,
    });
    expect(await s.ended(id)).toMatchObject({ status: 'succeeded', output });
    expect((await post(url, '{}')).status).toBe(410);
  });

  it('is kept if it comes early, and ignored only if its key comes twice', async () => {
    const { s, id, url } = await begun(hold, { ...reply, goto: { to: 'reply', if: 'visits < 4' } });
    const sent = [
      await post(url, '{"a": 1, "b": 2}'),
      await s.signal(id, 'reply', { b: 2, a: 1 }),
      await post(url, '{"a": 1, "b": 2}', { 'idempotency-key': 'second' }),
      await post(url, '{"changed": true}', { 'idempotency-key': 'second' }),
    ];
    expect(sent.map(({ duplicate }) => duplicate)).toEqual([false, false, false, true]);
    await s.decideNext(id);
    await until(async () => (await s.read(id)).visitCount === 6);
    await s.signal(id, 'reply', 'last');
    expect((await s.ended(id)).visits.slice(2).map(({ output }: any) => output)).toEqual([
      { a: 1, b: 2 },
      { a: 1, b: 2 },
      { a: 1, b: 2 },
      'last',
    ]);
  });

  it('is refused at a wrong address, by GET, as broken JSON, past the limit and under another name', async () => {
    const { s, id, url } = await begun(reply, { id: 'other', wait: { event: 'other' } });
    const statuses = [
      await post(`${url.slice(0, -2)}xx`, '{}'),
      await post(url.replace('/reply/', '/other/'), '{}'),
      await post(url, undefined, {}, 'GET'),
      await post(url, '{"a":', { 'content-type': 'application/json' }),
      await post(url, 'x'.repeat(9 * 2 ** 20)),
    ];
    expect(statuses.map(({ status }) => status)).toEqual([404, 404, 405, 400, 413]);
    await expect(s.signal(id, 'replay')).rejects.toThrow('Did you mean "reply"?');
    await expect(s.signal(id, 'reply', {}, { key: (await s.person('member')).key })).rejects.toMatchObject({
      code: 'FORBIDDEN',
    });
    expect((await s.read(id)).path).toEqual(['address', 'reply']);
  });

  it('that does not come in time sends the run to its step, or fails it', async () => {
    const s = await world.scene();
    const late = { id: 'late', set: { why: 'error' } };
    const routed = await s.run({
      steps: [{ id: 'reply', wait: { event: 'reply', timeout: '1s', onTimeout: 'late' }, stop: true }, late],
    });
    expect(routed).toMatchObject({
      status: 'succeeded',
      output: { why: 'The event reply did not come within 1s.' },
    });
    expect((await s.run({ steps: [{ ...reply, timeout: '1s' }] })).error.code).toBe('timeout');
  });

  it('reaches a retry at the address that the first try handed out', async () => {
    const { s, id, url } = await begun(reply);
    await s.cancel(id);
    expect((await post(url, '1')).status).toBe(410);
    const retry = await s.retry(id);
    expect(await post(url, '2', { 'content-type': 'application/json' })).toMatchObject({
      status: 202,
      runId: retry,
    });
    expect((await s.ended(retry)).output).toBe(2);
    expect((await s.ended(await s.retry(retry, { from: 'reply' }))).output).toBe(2);
  });
});

describe('a form', () => {
  const form = {
    type: 'object',
    required: ['limit'],
    properties: {
      limit: { type: 'number', maximum: 100 },
      terms: { enum: ['net30', 'net60'], default: 'net30' },
    },
  };

  it('is checked on the server, and hands its values to later steps', async () => {
    const s = await world.scene();
    const id = await s.begin({
      steps: [
        { id: 'ask', approval: { form } },
        { id: 'use', set: { twice: 'steps.ask.values.limit * 2', all: 'previous.values' } },
      ],
    });
    for (const [values, problem] of [
      [undefined, 'limit must have a value'],
      [{ limit: 101 }, 'limit must be at most 100'],
      [{ limit: 1, term: 'x' }, 'Did you mean "terms"'],
    ] as const) {
      await expect(s.decideNext(id, 'approve', { values })).rejects.toThrow(problem);
    }
    await s.decideNext(id, 'approve', { values: { limit: 40 } });
    expect((await s.ended(id)).output).toEqual({ twice: 80, all: { limit: 40, terms: 'net30' } });
  });

  it('on a step with an action is read under approvals, in a retry too', async () => {
    const s = await world.scene();
    const id = await s.begin({
      steps: [
        { id: 'ask', prompt: 'hi', approval: { form } },
        { id: 'use', prompt: '{{approvals.ask.values.limit}}' },
      ],
    });
    await s.decideNext(id, 'approve', { values: { limit: 7 } });
    await s.ended(id);
    await s.ended(await s.retry(id));
    expect(s.prompts).toEqual(['hi', '7', '7']);
  });

  it('has a quorum approve one set of values', async () => {
    const s = await world.scene();
    const { key } = await s.person('admin');
    const id = await s.begin({ steps: [{ id: 'ask', approval: { form, quorum: 2 } }] });
    await s.decideNext(id, 'approve', { values: { limit: 10 } });
    await expect(s.decideNext(id, 'approve', { values: { limit: 10 } }, { key })).rejects.toThrow(
      'Someone edited the values',
    );
    expect(await s.decideNext(id, 'approve', { values: { limit: 90 }, revision: 1 }, { key })).toMatchObject({
      status: 'pending',
    });
    await s.decideNext(id, 'approve', { revision: 2 });
    expect((await s.ended(id)).output.values.limit).toBe(90);
  });

  it('holds up no other approval when many are decided at once', async () => {
    const s = await world.scene();
    await s.define([{ steps: [hold] }, { name: 'form', steps: [{ id: 'ask', approval: { form } }] }]);
    const runs = [await s.start(), await s.start({ name: 'form' }), await s.start(), await s.start()];
    const approvals = (await Promise.all(runs.map((id) => s.pending(id)))).map(([{ id }]) => ({ id }));
    await s.decide(approvals[3]!.id, 'reject');
    const query =
      'mutation ($approvals: [ApprovalSeen!]!) { decideApprovals(approvals: $approvals, decision: approve) { approval { status } error { code } } }';
    const { decideApprovals } = await s.gql(query, { approvals });
    expect(decideApprovals.map(({ approval, error }: any) => approval?.status ?? error.code)).toEqual([
      'approved',
      'BAD_INPUT',
      'approved',
      'ALREADY_DECIDED',
    ]);
    for (const id of [runs[0]!, runs[2]!]) expect((await s.ended(id)).status).toBe('succeeded');
  });
});

describe('a run file', () => {
  const save = (name: string, content: unknown, id = 'save') => ({
    id,
    tool: 'files/save',
    args: { name, content },
  });
  const texts = (s: any, { files }: any) =>
    Promise.all(files.map(async (file: any) => [file.name, await (await s.download(file)).text()]));

  it('is saved, replaced, read by a child and carried into a retry', async () => {
    const s = await world.scene();
    await s.define([
      {
        name: 'child',
        steps: [
          { id: 'read', tool: 'files/read', args: { name: 'notes.md' } },
          save('copy.json', { got: '{{previous}}' }),
        ],
      },
    ]);
    const run = await s.run({
      steps: [
        save('../notes.md', 'first', 'one'),
        { id: 'child', call: 'child' },
        { id: 'ask', prompt: '{{run.id}}' },
        save('notes.md', '{{run.id}}'),
      ],
    });
    const copy = ['copy.json', '{\n  "got": "first"\n}\n'];
    expect(await texts(s, run)).toEqual([copy, ['notes.md', run.id]]);
    expect(run.files[1]).toMatchObject({ mediaType: 'text/markdown', size: 36 });

    s.answer(() => ({ status: 400 }));
    expect(await texts(s, await s.ended(await s.retry(run.id, { from: 'ask' })))).toEqual([
      ['notes.md', 'first'],
      copy,
    ]);
  });

  it('is made of each image and resource that an MCP tool returns', async () => {
    const image = { type: 'image', mimeType: 'image/png', data: Buffer.from('png').toString('base64') };
    const resource = {
      type: 'resource',
      resource: { uri: 'file:///tmp/rows.csv', mimeType: 'text/csv', text: 'a,b' },
    };
    const s = await world.scene({
      tools: { shot: () => ({ content: [image, image, resource] }) },
      model: ({ toolResults }) => toolResults[0] ?? { toolCalls: [{ name: 'shot' }] },
    });
    const run = await s.run({ kind: 'agent', tools: ['billing/shot'] });
    expect(await texts(s, run)).toEqual([
      ['shot.png', 'png'],
      ['shot-2.png', 'png'],
      ['rows.csv', 'a,b'],
    ]);
    expect(run.output).toMatch(/^a,b\n.*shot\.png/);
  });

  it("follows its run's access, and is never a live page", async () => {
    const s = await world.scene();
    const [member, elsewhere] = await Promise.all([s.person('member'), world.scene()]);
    const steps = [save('page.html', '<script>alert(1)</script>')];
    const [shared, hidden] = [
      await s.run({ steps }),
      await s.ended(await s.begin({ name: 'hidden', visibility: 'private', steps }, { name: 'hidden' })),
    ];
    const asked = [
      s.download(shared.files[0], { cookie: member.cookie }),
      s.download(shared.files[0], { cookie: world.operatorCookie }),
      s.download(hidden.files[0], { cookie: member.cookie }),
      elsewhere.download(shared.files[0]),
      s.download(shared.files[0], {}),
    ];
    expect((await Promise.all(asked)).map(({ status }) => status)).toEqual([200, 200, 404, 404, 401]);
    expect(Object.fromEntries((await asked[0]!).headers)).toMatchObject({
      'content-type': 'application/octet-stream',
      'content-disposition': 'attachment; filename="page.html"',
      'content-security-policy': expect.stringMatching(/^sandbox;/),
      'x-content-type-options': 'nosniff',
    });
  });

  it('gives way to an MCP server named files', async () => {
    const s = await world.scene({ tools: { save: () => 'theirs' } });
    await s.define([{ kind: 'mcpServer', name: 'files', url: s.billing.url }]);
    expect(await s.run({ steps: [save('a.txt', 'a')] })).toMatchObject({ output: 'theirs', files: [] });
  });
});
