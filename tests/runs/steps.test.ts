import { until } from '../support/until';
import { gate, never, useWorld } from '../support/world';

const world = useWorld();
const it = test.concurrent;

const echo = (args: unknown) => args;
const counter = (id: string) => ({ id, set: { n: `has(steps.${id}) ? steps.${id}.n + 1 : 1` } });

describe('values', () => {
  it('passes variables, input and outputs from step to step', async () => {
    const s = await world.scene({ model: ({ prompt }) => `re: ${prompt}`, tools: { echo } });
    const run = await s.run(
      {
        variables: { order: {}, count: { default: 2 } },
        steps: [
          { id: 'double', set: { n: 'vars.count * 2' } },
          { id: 'ask', prompt: '{{order}} {{previous.n}} {{input.alerts.0.name}}' },
          { id: 'call', tool: 'billing/echo', args: { n: '{{steps.double.n}}', note: '{{steps.ask}}' } },
        ],
      },
      { vars: { order: 'A1', count: '21' }, input: '{"alerts":[{"name":"disk"}]}' },
    );
    expect(run).toMatchObject({
      status: 'succeeded',
      output: { n: 42, note: 're: A1 42 disk' },
      error: null,
    });
    expect(run.path).toEqual(['double', 'ask', 'call']);
    expect(run.visits[1].input.prompt).toBe('A1 42 disk');
  });

  it.each([
    ['quotes, escapes and braces', '5" \\ $& {{y}}'],
    ['a NUL and half a surrogate pair', 'a\0b \ud83d c'],
  ])('a prompt and a tool argument receive %s exactly', async (_, x) => {
    const s = await world.scene({ model: ({ prompt }) => prompt, tools: { echo } });
    const run = await s.run(
      {
        variables: { x: {}, y: { default: 'no' } },
        steps: [
          { id: 'ask', prompt: '{{x}}' },
          { id: 'call', tool: 'billing/echo', args: { whole: '{{x}}', inside: '<{{steps.ask}}>' } },
        ],
      },
      { vars: { x } },
    );
    // Providers refuse half a pair.
    const sent = x.toWellFormed();
    expect(s.prompts).toEqual([sent]);
    expect(s.received('echo')).toEqual([{ whole: x, inside: `<${sent}>` }]);
    expect(run.output).toEqual({ whole: x, inside: `<${sent}>` });
  });

  it('carries a 5 MB input and a 5 MB tool result', async () => {
    const big = 'é'.repeat(5 * 2 ** 19);
    const s = await world.scene({ tools: { echo } });
    const steps = [
      { id: 'call', tool: 'billing/echo', args: { text: '{{input}}' } },
      { id: 'measure', set: { same: 'steps.call.text == input', length: 'size(input)' } },
    ];
    const run = await s.run({ steps }, { input: big });
    expect(run.output).toEqual({ same: true, length: big.length });
  });

  it('fails a step whose path is missing, naming it', async () => {
    const s = await world.scene();
    const run = await s.run(
      { steps: [{ id: 'ask', prompt: '{{input.customer.name}}' }] },
      { input: { customer: {} } },
    );
    expect(run).toMatchObject({ status: 'failed', error: { code: 'bad_value' } });
    expect(run.error.message).toContain('input.customer.name');
    expect(s.requests).toEqual([]);
  });

  it('refuses to start without a required variable, or with an unknown one', async () => {
    const s = await world.scene();
    await s.define([{ variables: { order: {} }, steps: [counter('a')] }]);
    await expect(s.start()).rejects.toMatchObject({
      code: 'BAD_INPUT',
      message: expect.stringContaining('order'),
    });
    await expect(s.start({ vars: { order: 1, ordr: 2 } })).rejects.toThrow('ordr');
    expect((await s.gql('{ runs { nodes { id } } }')).runs.nodes).toEqual([]);
  });

  it('returns the first run for an idempotency key, however many ask at once', async () => {
    const s = await world.scene();
    await s.define([{ steps: [{ id: 'ask', prompt: 'once' }] }]);
    const ids = await Promise.all(Array.from({ length: 6 }, () => s.start({ idempotencyKey: 'k' })));
    expect(new Set(ids).size).toBe(1);
    await s.ended(ids[0]!);
    expect(await s.start({ idempotencyKey: 'k' })).toBe(ids[0]);
    expect(s.prompts).toEqual(['once']);
  });
});

describe('flow', () => {
  it('loops by CEL and stops with a reason', async () => {
    const s = await world.scene();
    const run = await s.run({
      steps: [
        { ...counter('count'), goto: [{ to: 'count', if: 'visits < 3' }, { to: 'end' }] },
        counter('skipped'),
        {
          id: 'end',
          set: { n: 'steps.count.n' },
          stop: { if: 'output.n == 3', status: 'failed', reason: 'Got {{output.n}}' },
        },
        counter('unreached'),
      ],
    });
    expect(run.path).toEqual(['count', 'count', 'count', 'end']);
    expect(run).toMatchObject({
      status: 'failed',
      output: { n: 3 },
      error: { code: 'stopped', message: 'Got 3' },
    });
  });

  it('has the model judge plain words, and records why', async () => {
    const drafts = ['It is your fault', 'We are sorry'];
    const s = await world.scene({
      model: ({ prompt }) =>
        prompt.startsWith('Condition')
          ? JSON.stringify({ holds: prompt.includes('your fault'), reason: 'I read it' })
          : drafts.shift()!,
    });
    const run = await s.run({
      steps: [{ id: 'draft', prompt: 'Write', goto: [{ to: 'draft', when: 'it blames them' }] }],
    });
    expect(run.output).toBe('We are sorry');
    expect(run.visits.map((visit: any) => visit.conditions)).toEqual([
      [{ kind: 'goto', to: 'draft', held: true, reason: 'I read it' }],
      [{ kind: 'goto', to: 'draft', held: false, reason: 'I read it' }],
    ]);
    expect(run.visits[0].calls.map((call: any) => call.purpose)).toEqual(['turn', 'goto']);
  });

  it('ends a runaway loop at its limit', async () => {
    const s = await world.scene();
    const run = await s.run({ limits: { maxSteps: 7 }, steps: [{ ...counter('spin'), goto: 'spin' }] });
    expect(run).toMatchObject({ status: 'failed', visitCount: 7, error: { code: 'step_limit' } });
    expect(run.error.message).toContain('limit of 7 steps');
  });

  it('says until when it waits, and ends at the time-out of the run', async () => {
    const s = await world.scene();
    const id = await s.begin({ limits: { timeout: '6s' }, steps: [{ id: 'rest', wait: '3d' }] });
    const [wait] = (await s.waiting(id)).waitingFor;
    expect(wait).toMatchObject({ kind: 'timer', stepId: 'rest' });
    expect((Date.parse(wait.until) - Date.now()) / 3600_000).toBeCloseTo(72, 1);
    expect(await s.ended(id)).toMatchObject({ status: 'failed', error: { code: 'timeout' }, waitingFor: [] });
  });
});

describe('failures', () => {
  it('retries a tool error as told, then takes the error path', async () => {
    const s = await world.scene({ tools: { pay: () => Promise.reject(new Error('card declined')) } });
    const run = await s.run({
      steps: [
        {
          id: 'pay',
          tool: 'billing/pay',
          retry: { attempts: 3, delay: '10ms' },
          onError: 'report',
          stop: true,
        },
        { id: 'report', set: { why: 'error' } },
      ],
    });
    expect(s.received('pay')).toHaveLength(3);
    expect(run).toMatchObject({
      status: 'succeeded',
      recovered: true,
      output: { why: 'card declined (attempt 3)' },
    });
  });

  it('does not repeat a failed tool that has no retry', async () => {
    const s = await world.scene({ tools: { pay: () => Promise.reject(new Error('card declined')) } });
    const run = await s.run({ steps: [{ id: 'pay', tool: 'billing/pay' }] });
    expect(run.error).toEqual({ code: 'tool_error', message: 'Step pay: card declined' });
    expect(s.received('pay')).toHaveLength(1);
  });

  it('shows which retry it waits for', async () => {
    const s = await world.scene({ model: () => ({ status: 503 }) });
    const id = await s.begin({ steps: [{ id: 'ask', prompt: 'hi', retry: { attempts: 2, delay: '1h' } }] });
    expect((await s.waiting(id)).waitingFor).toMatchObject([
      { kind: 'retry', message: 'Waiting to make attempt 2 at step ask.' },
    ]);
  });

  it('times an attempt out, hangs up on the model and tries again', async () => {
    const s = await world.scene();
    s.answer(() => (s.requests.length === 1 ? { text: 'half', hang: true } : 'whole'));
    const run = await s.run({
      steps: [{ id: 'ask', prompt: 'hi', timeout: '5s', retry: { attempts: 3, delay: '10ms' } }],
    });
    expect(run).toMatchObject({ status: 'succeeded', output: 'whole' });
    expect(run.visits[0].calls[0]).toMatchObject({ status: 'abandoned', error: { code: 'timeout' } });
    await until(() => s.requests[0]!.aborted);
  });

  it('retries freely while a server is down, as nothing was sent', async () => {
    const s = await world.scene({ tools: { pay: () => 'paid' } });
    await s.billing.stop();
    const id = await s.begin({
      steps: [{ id: 'pay', tool: 'billing/pay', retry: { attempts: 10, delay: '200ms' } }],
    });
    await until(async () => (await s.read(id)).visits[0]?.attempt > 1);
    await s.billing.restart();
    expect(await s.ended(id)).toMatchObject({ status: 'succeeded', output: 'paid' });
    expect(s.received('pay')).toHaveLength(1);
  });

  it('serves a wait once, though what follows it is retried', async () => {
    const s = await world.scene();
    s.answer(() => (s.requests.length === 1 ? { status: 500 } : '{"holds": true, "reason": "so"}'));
    const { id } = await s.run({ steps: [{ id: 'rest', wait: '2s', stop: { when: 'it is time' } }] });
    const { events } = await world.stack.temporal.workflow.getHandle(id).fetchHistory();
    const timers = events!.flatMap((event) => event.timerStartedEventAttributes?.startToFireTimeout ?? []);
    const totalMs = timers.reduce(
      (sum, { seconds, nanos }) => sum + Number(seconds) * 1000 + (nanos ?? 0) / 1e6,
      0,
    );
    expect([s.requests.length, totalMs <= 2000 + 1000 + 50]).toEqual([2, true]);
  });

  it('names the tool that was meant', async () => {
    const s = await world.scene({ tools: { refund: echo } });
    const run = await s.run({ steps: [{ id: 'pay', tool: 'billing/refnd' }] });
    expect(run.error.message).toBe(
      'Step pay: There is no tool billing/refnd. Did you mean "billing/refund"?',
    );
  });
});

describe('each', () => {
  const failOn3 = ({ n }: any) => (n === 3 ? Promise.reject(new Error('no 3')) : n * 10);
  const step = { id: 'all', each: [1, 2, 3, 4, 5], tool: 'billing/work', args: { n: '{{item}}' } };

  it('keeps to its concurrency and returns results in order', async () => {
    const gates = [gate(), gate(), gate(), gate(), gate()];
    let active = 0;
    let most = 0;
    const work = async ({ n }: any) => {
      most = Math.max(most, ++active);
      await gates[n - 1];
      active--;
      return n * 10;
    };
    const s = await world.scene({ tools: { work } });
    const id = await s.begin({ steps: [{ ...step, concurrency: 2 }] });
    // The first item stays open while the others pass it.
    for (const n of [2, 3, 4, 5, 1]) {
      await until(() => active === (n === 1 ? 1 : 2) && s.received('work').some((args) => args.n === n));
      gates[n - 1]!.open();
    }
    const { output } = await s.ended(id);
    expect(output).toEqual(
      [1, 2, 3, 4, 5].map((item) => ({ item, status: 'succeeded', output: item * 10, error: null })),
    );
    expect(most).toBe(2);
  });

  it('goes on past a failed item when told to', async () => {
    const s = await world.scene({ tools: { work: failOn3 } });
    const run = await s.run({ steps: [{ ...step, onItemError: 'continue' }] });
    expect(run.output[2]).toEqual({ item: 3, status: 'failed', output: null, error: 'no 3' });
    expect(run.visits[0].itemCounts).toEqual([
      { status: 'failed', count: 1 },
      { status: 'succeeded', count: 4 },
    ]);
  });

  it('stops at a failed item, and a retry redoes only what did not succeed', async () => {
    const tools = { work: failOn3 as (args: any) => unknown };
    const s = await world.scene({ tools });
    const failed = await s.run({ steps: [{ ...step, concurrency: 1 }] });
    expect(failed.error).toMatchObject({ code: 'item_failed', message: expect.stringContaining('no 3') });
    tools.work = ({ n }: any) => n * 10;
    const retried = await s.ended(await s.retry(failed.id));
    expect(retried.output.map((item: any) => item.output)).toEqual([10, 20, 30, 40, 50]);
    expect(s.received('work').map(({ n }) => n)).toEqual([1, 2, 3, 3, 4, 5]);
  });

  it('gives an empty list for an empty list', async () => {
    const s = await world.scene();
    const run = await s.run({ steps: [{ id: 'all', each: '{{input}}', prompt: '{{item}}' }] }, { input: [] });
    expect(run).toMatchObject({ status: 'succeeded', output: [] });
  });
});

describe('called workflows', () => {
  it("returns the child's output, and counts its cost", async () => {
    const s = await world.scene({ model: ({ prompt }) => `re: ${prompt}` });
    await s.define([
      {
        name: 'survey',
        role: 'utility',
        variables: { order: {} },
        steps: [{ id: 'ask', prompt: '{{order}} {{input}}' }],
      },
    ]);
    const run = await s.run({
      steps: [{ id: 'follow', call: 'survey', vars: { order: 'A1' }, input: 'hello' }],
    });
    expect(run).toMatchObject({ output: 're: A1 hello', costUsd: 0.00002, inputTokens: 10 });
    expect(run.visits[0].costUsd).toBe(0.00002);
    await expect(s.start({ name: 'survey', vars: { order: 1 } })).rejects.toThrow('is a utility');
  });

  it('ends recursion at the depth limit', async () => {
    const s = await world.scene();
    const run = await s.run({ steps: [{ id: 'again', call: 'main' }] });
    expect(run.status).toBe('failed');
    expect(run.error.message).toContain('runs may nest only 5 deep');
  });

  it('cancels the children, and the call that they have in flight', async () => {
    const s = await world.scene({ model: () => ({ text: 'so far', hang: true }), tools: { slow: never } });
    await s.define([
      { name: 'talks', steps: [{ id: 'ask', prompt: 'hi' }] },
      { name: 'works', steps: [{ id: 'do', tool: 'billing/slow' }] },
    ]);
    const ids = [];
    for (const call of ['talks', 'works'])
      ids.push(await s.begin({ steps: [{ id: 'child', call }, counter('after')] }));
    await until(() => s.requests.length === 1 && s.billing.calls.length === 1);

    for (const id of ids) {
      await s.cancel(id);
      const run = await s.read(id);
      expect(run).toMatchObject({ status: 'cancelled', path: ['child'] });
      const childId = run.visits[0].calls[0].childRun.id;
      expect(await s.status(childId)).toBe('cancelled');
      await until(async () => (await world.stack.temporal.workflow.getHandle(childId).describe()).closeTime);
    }
    await until(() => s.requests[0]!.aborted && s.billing.calls[0]!.signal.aborted);
  });

  it('takes a failed child up where it failed, when its step is retried', async () => {
    let tries = 0;
    const flaky = () => (++tries === 1 ? Promise.reject(new Error('not yet')) : 'done');
    const s = await world.scene({ tools: { pay: () => 'paid', flaky } });
    await s.define([
      {
        name: 'child',
        steps: [
          { id: 'pay', tool: 'billing/pay' },
          { id: 'ship', tool: 'billing/flaky' },
        ],
      },
    ]);
    const run = await s.run({
      steps: [{ id: 'child', call: 'child', retry: { attempts: 2, delay: '10ms' } }],
    });
    expect(run).toMatchObject({ status: 'succeeded', output: 'done' });
    expect(s.received('pay')).toHaveLength(1);
  });
});

describe('memory', () => {
  const memoryOf = async (s: any, key?: string) =>
    (await s.gql('query ($key: String) { memory(name: "main", key: $key) { text revision } }', { key }))
      .memory;

  it('loses nothing when runs write at once', async () => {
    const s = await world.scene();
    await s.define([{ steps: [{ ...counter('note'), memory: { write: 'saw {{input}}' } }] }]);
    const inputs = ['a', 'b', 'c', 'd', 'e', 'f'];
    await Promise.all(inputs.map(async (input) => s.ended(await s.start({ input }))));
    expect((await memoryOf(s)).text.split(/\n+/).sort()).toEqual(inputs.map((input) => `saw ${input}`));
  });

  it('gives a step the newest notes that fit', async () => {
    const s = await world.scene();
    await s.define([{ steps: [{ id: 'note', set: { was: 'memory' }, memory: { write: '{{input}}' } }] }]);
    let run;
    for (const letter of 'abcd') run = await s.ended(await s.start({ input: letter.repeat(12_000) }));
    expect(run.output.was.replace(/(\w)\1{99,}/g, '$1').replace(/\n+/g, ' ')).toBe(
      '[… older notes left out …] b c',
    );
  });

  it('keeps a memory and a last run for each key', async () => {
    const s = await world.scene({
      model: ({ prompt }) => (prompt.startsWith('Save') ? 'a note' : `after [${prompt}]`),
    });
    const steps = [{ id: 'ask', prompt: '{{who}}:{{lastRun}}', memory: { write: 'the gist' } }];
    await s.define([{ variables: { who: {} }, memoryKey: '{{who}}', steps }]);
    const outputs = [];
    for (const who of ['a', 'b', 'a']) outputs.push((await s.ended(await s.start({ vars: { who } }))).output);
    expect(outputs).toEqual(['after [a:]', 'after [b:]', 'after [a:after [a:]]']);
    const systems = s.requests.filter(({ prompt }) => !prompt.startsWith('Save')).map(({ system }) => system);
    expect(systems.map((system) => system.includes('a note'))).toEqual([false, false, true]);
  });

  it('is edited without overwriting what a run wrote meanwhile, and cleared by a step', async () => {
    const s = await world.scene();
    const save =
      'mutation ($revision: String) { saveMemory(name: "main", text: "edited", revision: $revision) { text } }';
    await s.define([{ steps: [{ ...counter('note'), memory: { write: 'saw {{input}}' } }] }]);
    const { revision } = await memoryOf(s);
    await s.ended(await s.start({ input: 'x' }));
    await expect(s.gql(save, { revision })).rejects.toMatchObject({ code: 'CONFLICT' });
    await s.gql(save, { revision: (await memoryOf(s)).revision });

    const run = await s.run({ steps: [{ id: 'read', set: { was: 'memory' }, memory: 'clear' }] });
    expect(run.output).toEqual({ was: 'edited' });
    expect((await memoryOf(s)).text).toBe('');
  });
});

describe('retry from a step', () => {
  const steps = [
    { id: 'think', prompt: 'think' },
    { id: 'pay', tool: 'billing/pay', args: { note: '{{steps.think}}' } },
    { id: 'write', prompt: 'write {{steps.think}} {{steps.pay}}' },
  ];

  it('reuses earlier outputs and pays for none of them again', async () => {
    const s = await world.scene({
      model: ({ prompt }) => (prompt === 'think' ? 'idea' : { status: 400 }),
      tools: { pay: () => 'paid' },
    });
    const failed = await s.run({ steps });
    expect(failed).toMatchObject({ status: 'failed', error: { code: 'model_error' } });

    s.answer(({ prompt }) => prompt);
    const same = await s.ended(await s.retry(failed.id));
    expect(same).toMatchObject({
      status: 'succeeded',
      output: 'write idea paid',
      costUsd: 0.00002,
      version: 1,
    });
    expect(same.visits.map((visit: any) => visit.reused)).toEqual([true, true, false]);

    await s.define([{ steps: [...steps.slice(0, 2), { id: 'write', prompt: 'better {{steps.think}}' }] }]);
    const current = await s.ended(await s.retry(failed.id, { currentVersion: true }));
    expect(current).toMatchObject({ output: 'better idea', version: 2 });
    expect(s.prompts.filter((prompt) => prompt === 'think')).toHaveLength(1);
    expect(s.received('pay')).toHaveLength(1);
  });

  it('first lists the side effects that it would repeat', async () => {
    const s = await world.scene({ tools: { pay: () => 'paid' } });
    const { id } = await s.run({ steps });
    const { retryPlan } = await s.gql(
      `{ retryPlan(id: "${id}", from: "think") { sideEffects { stepId tool args } } }`,
    );
    expect(retryPlan.sideEffects).toEqual([{ stepId: 'pay', tool: 'billing/pay', args: { note: 'ok' } }]);
    await expect(s.retry(id, { from: 'think' })).rejects.toMatchObject({ code: 'CONFIRMATION_REQUIRED' });
    expect(s.received('pay')).toHaveLength(1);

    await s.ended(await s.retry(id, { from: 'think', confirmed: true }));
    expect(s.received('pay')).toHaveLength(2);
  });
});
