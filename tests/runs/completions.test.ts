import { apply } from '../definitions/helpers';
import { until } from '../support/until';
import { overWebsocket } from '../support/websocket';
import { gate, never, useWorld } from '../support/world';

const world = useWorld({ apis: 2 });
const it = test.concurrent;

const agent = { kind: 'agent', tools: ['billing/*'] };
/** Asks for these calls, then replies with their results. */
const calling =
  (...toolCalls: { name: string; args?: unknown }[]) =>
  ({ toolResults }: { toolResults: string[] }) =>
    toolResults.join(' | ') || { toolCalls };

describe('tools', () => {
  it('calls tools named a.b, a_b and one of 70 characters', async () => {
    const names = ['a.b', 'a_b', 'x'.repeat(70)];
    const s = await world.scene({
      tools: Object.fromEntries(names.map((name) => [name, () => `from ${name}`])),
      model: ({ tools, toolResults }) =>
        toolResults.join(' | ') || { toolCalls: tools.map((name) => ({ name })) },
    });
    expect((await s.run(agent)).output).toBe(names.map((name) => `from ${name}`).join(' | '));
    for (const name of s.requests[0]!.tools) expect(name).toMatch(/^[\w-]{1,64}$/);
  });

  it('calls only what is allowed, whatever the model asks for', async () => {
    const s = await world.scene({
      tools: { look: () => 'seen', pay: () => 'paid' },
      model: calling({ name: 'billing_pay' }, { name: 'billing/pay' }),
    });
    const run = await s.run({ ...agent, tools: ['billing/look'] });
    expect(run.output).toMatch(
      /^Error: There is no tool named billing_pay .* \| Error: There is no tool named billing\/pay/,
    );
    expect(s.billing.calls).toEqual([]);
  });

  it('returns tool errors and broken arguments to the model', async () => {
    const s = await world.scene({
      tools: { pay: () => Promise.reject(new Error('card declined')) },
      model: calling({ name: 'pay' }, { name: 'pay', args: '{"amount": ' }),
    });
    expect((await s.run(agent)).output).toMatch(/^Error: card declined \| Error: The call was not made/);
    expect(s.billing.calls).toHaveLength(1);
  });

  it('retries after a 500 from the model without paying again', async () => {
    const s = await world.scene({ tools: { pay: () => 'paid' } });
    s.answer((request) => (s.requests.length === 2 ? { status: 500 } : calling({ name: 'pay' })(request)));
    expect(await s.run(agent)).toMatchObject({
      status: 'succeeded',
      output: 'paid',
      visits: [{ attempt: 2 }],
    });
    expect([s.requests.length, s.billing.calls.length]).toEqual([3, 1]);
  });

  it("gives up on a tool's server that stays down, and a retry warns of the call that had left", async () => {
    const s = await world.scene({
      tools: { pay: never, look: { handler: never, readOnly: true } },
      model: calling({ name: 'pay' }, { name: 'look' }),
    });
    const id = await s.begin(agent);
    await until(() => s.billing.calls.length === 2);
    await s.billing.stop();
    expect((await s.ended(id)).error).toMatchObject({
      code: 'tool_error',
      message: expect.stringContaining('(attempt 3)'),
    });
    await expect(s.retry(id)).rejects.toMatchObject({
      code: 'CONFIRMATION_REQUIRED',
      message: expect.stringContaining('billing/pay'),
    });
  });

  it('ends an endless tool loop at its limit', async () => {
    const s = await world.scene({
      tools: { look: () => 'seen' },
      model: () => ({ toolCalls: [{ name: 'look' }] }),
    });
    expect((await s.run({ ...agent, limits: { maxTurns: 3 } })).error.code).toBe('turn_limit');
    expect(s.requests).toHaveLength(3);
  });

  it('cuts a large result visibly, keeps it whole, and never cuts a prompt', async () => {
    const big = 'word '.repeat(2 ** 20);
    const modelFields = { contextWindow: 8000, maxOutputTokens: 500 };
    const s = await world.scene({
      tools: { dump: () => big },
      modelFields,
      model: calling({ name: 'dump' }),
    });
    const { output, visits } = await s.run(agent);
    expect(output.length).toBeLessThan(32_000);
    expect(output).toMatch(/cut|left out/);
    expect(visits[0].calls[1].text).toHaveLength(big.length);
    expect(visits[0].calls[2].cuts).toHaveLength(1);

    const tooLong = await s.ended(await s.start({ input: big }));
    expect(tooLong.error.message).toMatch(/prompt.*(fit|context)/);
    expect(s.requests).toHaveLength(2);
  });

  it('runs a co-agent as a child run, which sees only its task', async () => {
    const s = await world.scene({
      model: (request) =>
        request.system === 'Check.'
          ? `checked ${request.prompt}`
          : calling({ name: 'agent/checker', args: { input: 'claim' } })(request),
    });
    await s.define([{ kind: 'agent', name: 'checker', role: 'utility', instructions: 'Check.' }]);
    const run = await s.run({ kind: 'agent', agents: ['checker'] }, { input: 'research' });
    expect(run).toMatchObject({ output: 'checked claim', inputTokens: 30 });
    const child = await world.stack.temporal.workflow
      .getHandle(run.visits[0].calls[1].childRun.id)
      .describe();
    expect(child.parentExecution?.workflowId).toBe(run.id);
    expect(s.requests[1]!.messages.map(({ content }) => content)).toEqual(['Check.', 'claim']);
  });
});

describe('trust and secrets', () => {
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
});

describe('structured output', () => {
  const schema = { type: 'object', required: ['n'], properties: { n: { type: 'number' } } };

  it('asks again with the errors, and reads JSON out of its wrapping', async () => {
    const replies = ['{"n": "one"}', '<think>{"n": 0}</think>Here:\n```json\n{"n": 1}\n```'];
    const s = await world.scene({ model: () => replies.shift()! });
    expect((await s.run({ steps: [{ id: 'ask', prompt: 'count', schema }] })).output).toEqual({ n: 1 });
    expect(s.prompts[1]).toMatch(/does not fit the schema: .*n.*number/);
  });

  it('gives up after a bounded number of tries', async () => {
    const s = await world.scene({ model: () => 'no' });
    expect((await s.run({ steps: [{ id: 'ask', prompt: 'count', schema }] })).error.code).toBe(
      'invalid_output',
    );
    expect(s.requests).toHaveLength(3);
  });
});

describe('models and cost', () => {
  const ask = { id: 'ask', prompt: 'hi' };

  it.each([
    ['none', undefined, 'FORGE_AI_MODEL'],
    ["another provider's", 'gpt', 'OPENAI_API_KEY'],
  ])('fails at once, and never falls back, when the model is %s', async (_, model, setting) => {
    const s = await world.scene({ tools: { pay: () => 'paid' } });
    const steps = [{ id: 'pay', tool: 'billing/pay' }, ask];
    const gpt = { kind: 'model', name: 'gpt', provider: 'openai', id: 'gpt-4o' };
    await apply(world.stack, [gpt, { kind: 'workflow', name: 'main', model, steps }], { key: s.key });
    const { error } = await s.ended(await s.start());
    expect(error.message).toContain('no chat model configured');
    expect(error.message).toContain(setting);
    expect(s.billing.calls).toEqual([]);
  });

  it('counts tokens and cost for each call, step and run', async () => {
    const s = await world.scene({ model: () => ({ text: 'ok', usage: { input: 1000, output: 500 } }) });
    const run = await s.run({ steps: [ask, { id: 'each', prompt: '{{item}}', each: ['a', 'b'] }] });
    expect(run).toMatchObject({ costUsd: 0.006, inputTokens: 3000, outputTokens: 1500 });
    expect(run.visits).toMatchObject([
      { costUsd: 0.002, calls: [{ costUsd: 0.002 }] },
      { costUsd: 0.004, inputTokens: 2000 },
    ]);
  });

  it('shows an unknown cost as unknown, and refuses a cap that it cannot enforce', async () => {
    const s = await world.scene({ modelFields: { price: undefined } });
    expect(await s.run({ steps: [ask] })).toMatchObject({ costUsd: null, visits: [{ costUsd: null }] });
    await expect(s.begin({ limits: { spendUsd: 1 }, steps: [ask] })).rejects.toThrow(/price/);
  });

  it('never passes a cap, with children spending side by side and reporting no usage', async () => {
    const modelFields = { price: { input: 0, output: 1000 }, maxOutputTokens: 100 };
    const s = await world.scene({ modelFields, model: () => ({ text: 'ok', usage: null }) });
    await s.define([{ name: 'child', steps: [ask] }]);
    const run = await s.run({
      limits: { spendUsd: 0.35 },
      steps: [{ id: 'all', each: [1, 2, 3, 4, 5, 6], call: 'child' }],
    });
    expect(run).toMatchObject({ status: 'failed', costUsd: 0.3 });
    expect(run.error.message).toContain('spend cap of $0.35');
    expect(s.requests.map(({ body }) => body.max_tokens ?? body.max_completion_tokens)).toEqual([
      100, 100, 100,
    ]);
  });
});

describe('conversations', () => {
  it('answers "hi" after a stop during a long tool call', async () => {
    const s = await world.scene({
      tools: { slow: never },
      model: ({ prompt }) => (prompt === 'hi' ? 'hello' : { toolCalls: [{ name: 'slow' }] }),
    });
    await s.define([agent]);
    const first = await s.chat('work');
    await until(() => s.billing.calls.length === 1);
    await expect(s.chat('hi', first.conversationId)).rejects.toMatchObject({ code: 'CONFLICT' });
    await s.cancel(first.id);

    expect((await s.ended((await s.chat('hi', first.conversationId)).id)).output).toBe('hello');
    const { messages } = s.requests.at(-1)!;
    expect(messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'assistant', 'user']);
    expect(messages[2]!.tool_call_id).toBe(messages[1]!.tool_calls![0]!.id);
    await until(() => s.billing.calls[0]!.signal.aborted);
  });

  it('takes a message once for each idempotency key, however the repeats race', async () => {
    const s = await world.scene({ model: never });
    await s.define([{ kind: 'agent' }]);
    const query = `mutation ($key: String, $to: ID) {
      sendMessage(name: "main", message: "hi", idempotencyKey: $key, conversationId: $to) { id conversationId } }`;
    const send = async (variables: object, key = s.key) =>
      (await s.gql(query, variables, { key })).sendMessage;
    const thrice = async (variables: object) => {
      const [first, ...repeats] = await Promise.all([1, 2, 3].map(() => send(variables)));
      expect([...repeats, await send(variables)]).toEqual([first, first, first]);
      await s.cancel(first.id);
      return first;
    };
    const { conversationId } = await thrice({ key: 'a' });
    await thrice({ key: 'b', to: conversationId });
    const { conversations, runs } = await s.gql('{ conversations { nodes { id } } runs { nodes { id } } }');
    expect([conversations.nodes.length, runs.nodes.length]).toEqual([1, 2]);
    await expect(send({ key: 'a' }, (await s.person('admin')).key)).rejects.toMatchObject({
      code: 'CONFLICT',
    });
  });

  it('keeps its history, and belongs to the person who had it', async () => {
    const s = await world.scene({ model: ({ messages }) => `${messages.length} so far` });
    const [talker, other] = await Promise.all([s.person('member'), s.person('builder')]);
    await s.define([{ steps: [{ id: 'reply', prompt: '{{input}} {{lastRun}}' }] }]);
    const first = await s.chat('one', undefined, { key: talker.key });
    await s.ended(first.id);
    const second = await s.chat('two', first.conversationId, { key: talker.key });
    expect((await s.ended(second.id)).output).toBe('3 so far');

    await expect(s.read(first.id, { key: other.key })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await expect(s.chat('me too', first.conversationId, { key: other.key })).rejects.toMatchObject({
      code: 'NOT_FOUND',
    });
    await s.ended(await s.start({ input: 'mine' }, { key: other.key }));
    expect(s.prompts.at(-1)).toBe('mine ');
  });
});

describe('the event log', () => {
  const EVENTS = `subscription ($id: ID!, $after: String) {
    runEvents(id: $id, after: $after) { cursor ended events { seq type call status text } } }`;

  it('gives a reader who reloads at token 50 of 200 the rest, with no gap and no repeat', async () => {
    const tokens = Array.from({ length: 200 }, (_, index) => `t${index} `);
    const reloaded = gate();
    async function* chunks() {
      yield* tokens.slice(0, 50);
      await reloaded;
      yield* tokens.slice(50);
    }
    const s = await world.scene({ model: () => ({ chunks: chunks() }) });
    const id = await s.begin({ kind: 'agent' });
    const page = await until(async () => {
      const run = await s.read(id);
      return run.visits[0]?.calls[0]?.text === tokens.slice(0, 50).join('') && run;
    });

    const events = [];
    for await (const { runEvents } of overWebsocket(
      EVENTS,
      { id, after: page.cursor },
      { url: world.stack.apis[1]!.url, key: s.key },
    )) {
      events.push(...runEvents.events);
      reloaded.open();
    }
    expect(page.visits[0].calls[0].text + events.map(({ text }) => text ?? '').join('')).toBe(
      tokens.join(''),
    );
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => Number(page.cursor) + 1 + index));
    expect(events.at(-1)).toMatchObject({ type: 'run.status', status: 'succeeded' });
  });

  it('replaces half an answer when its stream is cut', async () => {
    const s = await world.scene();
    s.answer(() => (s.requests.length === 1 ? { text: 'half', cut: true } : 'whole'));
    const { id, output } = await s.run({ kind: 'agent' });
    const { runLog } = await s.gql(`{ runLog(id: "${id}") { ended events { call status text } } }`);
    const ofCalls = runLog.events
      .filter(({ call }: any) => call)
      .map(({ call, status, text }: any) => `${call} ${status ?? text}`);
    expect(ofCalls).toEqual(['1 started', '1 half', '1 failed', '2 started', '2 whole', '2 succeeded']);
    expect([output, runLog.ended]).toEqual(['whole', true]);
  });

  it('wakes a list only for what its reader can see, and ends when access does', async () => {
    const s = await world.scene();
    const member = await s.person('member');
    const ask = { id: 'ask', approval: { approvers: ['member'] } };
    await s.define([
      { name: 'hidden', visibility: 'private', steps: [{ id: 'ask', approval: true }] },
      { steps: [ask] },
    ]);
    const options = { url: world.stack.url, key: member.key };
    const changes = overWebsocket('subscription { approvalsChanged { inboxCount } }', {}, options);
    const next = async () => (await changes.next()).value.approvalsChanged.inboxCount;
    const runsRevision = async () => {
      for await (const { runsChanged } of overWebsocket(
        'subscription { runsChanged { revision } }',
        {},
        options,
      ))
        return runsChanged.revision;
    };
    expect(await next()).toBe(0);
    const before = await runsRevision();

    await s.pending(await s.start({ name: 'hidden' }));
    expect(await runsRevision()).toBe(before);
    await s.start();
    expect(await next()).toBe(1);
    expect(await runsRevision()).not.toBe(before);

    await s.gql(`mutation { removeMember(userId: "${member.userId}") }`);
    await expect(next()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  });
});
