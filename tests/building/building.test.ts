import type { Scene } from '../support/scene';
import { until } from '../support/until';
import { overWebsocket } from '../support/websocket';
import { useWorld } from '../support/world';

const world = useWorld();
const it = test.concurrent;

const GENERATION = '{ id stage partial draft error costUsd endedAt rounds { problems } }';
const tools = {
  lookup: {
    handler: () => 'found',
    readOnly: true,
    description: 'Finds an order',
    inputSchema: { properties: { order: {} } },
  },
};
const agentWith = (fields: string) =>
  `Here it is:\n\`\`\`yaml\nkind: agent\nname: scout\n${fields}\n\`\`\`\nEnjoy.`;

async function generate(
  s: Scene,
  args: object = { description: 'Find orders', model: 'small' },
  key?: string,
): Promise<string> {
  const query = `mutation ($description: String, $model: String, $conversationId: ID) {
    generateAgent(description: $description, model: $model, conversationId: $conversationId) { id } }`;
  return (await s.gql(query, args, key ? { key } : {})).generateAgent.id;
}

async function followed(s: Scene, id: string, done = (generation: any) => generation.endedAt, key = s.key) {
  const query = `subscription { generationChanged(id: "${id}") ${GENERATION} }`;
  for await (const { generationChanged } of overWebsocket(query, {}, { url: world.stack.url, key })) {
    if (done(generationChanged)) return generationChanged;
  }
}

describe('generating an agent', () => {
  it('repairs what the model invents, and saves nothing', async () => {
    const replies = [
      agentWith('steps: [{ id: a, prompt: "{{nope}}", agents: [ghost] }]'),
      agentWith(
        'tools: [billing/lookp]\nsteps: [{ id: a, http: { url: "https://a.example", headers: { k: { secret: MADE_UP } } } }]',
      ),
      agentWith('tools: [billing/lookup, files/save]\nagents: [scout]'),
    ];
    const s = await world.scene({ tools, model: () => replies.shift()! });
    const builder = await s.person('builder');
    await s.define([
      { kind: 'agent', name: 'scout', description: 'Looks around' },
      { kind: 'agent', name: 'hush', visibility: 'private' },
    ]);
    const id = await generate(s, undefined, builder.key);
    const { stage, draft, rounds, costUsd } = await followed(s, id, undefined, builder.key);

    expect([stage, draft]).toEqual([
      'succeeded',
      {
        kind: 'agent',
        name: 'scout-2',
        model: 'small',
        tools: ['billing/lookup', 'files/save'],
        agents: ['scout'],
      },
    ]);
    expect(rounds.map(({ problems }: any) => problems.join('\n'))).toEqual([
      expect.stringMatching(/no variable "nope".*no agent or workflow "ghost"/s),
      expect.stringMatching(/Did you mean "billing\/lookup".*secret "MADE_UP"/s),
      '',
    ]);
    expect(costUsd).toBeCloseTo(0.00006, 10);
    expect(s.prompts[0]).toMatch(
      /- billing\/lookup\(order\): Finds an order.*- scout\(\): Looks around.*Find orders$/s,
    );
    expect(s.prompts[0]).not.toContain('hush');
    expect(s.prompts[1]).toContain('ghost');
    expect(
      (await s.gql('{ definitions(kinds: [agent]) { nodes { name } } }')).definitions.nodes,
    ).toHaveLength(2);
    await expect(followed(s, id)).rejects.toMatchObject({ code: 'NOT_FOUND' });
    expect(JSON.stringify(await world.stack.temporal.workflow.getHandle(id).fetchHistory())).toContain(
      'advanceGeneration',
    );
  });

  it('shows the draft as it is written, and hangs up when cancelled', async () => {
    const s = await world.scene({ model: () => ({ text: 'kind: agent', hang: true }) });
    const id = await generate(s);
    expect(await followed(s, id, ({ partial }) => partial)).toMatchObject({
      stage: 'drafting',
      partial: 'kind: agent',
    });
    expect((await s.gql(`mutation { cancelGeneration(id: "${id}") { stage } }`)).cancelGeneration.stage).toBe(
      'cancelled',
    );
    await until(() => s.requests[0]!.aborted);
  });

  it.each([
    ['writes no agent', () => 'I would rather not.', 'no valid agent in 4 tries', 4],
    ['keeps failing', () => ({ status: 500 }), 'answered 500', 3],
  ])('says why when the model %s', async (_, model, error, requests) => {
    const s = await world.scene({ model });
    expect(await followed(s, await generate(s))).toMatchObject({
      stage: 'failed',
      draft: null,
      error: expect.stringContaining(error),
    });
    expect(s.requests).toHaveLength(requests);
    await expect(generate(s, { description: 'x' })).rejects.toThrow('no chat model configured');
  });

  it('takes the tools and the model from a conversation', async () => {
    const s = await world.scene({
      tools,
      model: ({ toolResults }) =>
        toolResults[0] ? 'It shipped' : { toolCalls: [{ name: 'lookup', args: { order: 7 } }] },
    });
    await s.define([{ kind: 'agent', tools: ['billing/*'] }]);
    const { id, conversationId } = await s.chat('Where is order 7?');
    await s.ended(id);
    s.answer(() => agentWith('instructions: Track orders'));
    const { draft } = await followed(s, await generate(s, { conversationId, description: 'For any order' }));
    expect(draft).toMatchObject({ model: 'small', tools: ['billing/lookup'] });
    expect(s.prompts.at(-1)).toMatch(
      /User: Where is order 7\?\nCalled billing\/lookup with \{"order":7\}.*Assistant: It shipped.*For any order$/s,
    );
    await expect(generate(s, { conversationId }, (await s.person('builder')).key)).rejects.toMatchObject({
      code: 'NOT_FOUND',
    });
  });
});

describe('connection tests', () => {
  it("list a server's tools, keep them while it is down, and tell only admins why", async () => {
    const s = await world.scene({ tools, toolOptions: { lookup: { approval: true } } });
    const { key } = await s.person('builder');
    const SOURCE = '{ name discovered error tools { name asks readOnly } }';
    const discover = async (options = {}) =>
      (await s.gql(`mutation { discoverTools(name: "billing") ${SOURCE} }`, {}, options)).discoverTools;
    const { toolSources } = await s.gql(`{ toolSources ${SOURCE} }`);
    expect(toolSources[0]).toMatchObject({ name: 'billing', discovered: false });
    expect(toolSources.flatMap(({ tools }: any) => tools.map(({ name }: any) => name))).toEqual(
      expect.arrayContaining(['files/read', 'files/save']),
    );

    const found = [{ name: 'billing/lookup', asks: true, readOnly: true }];
    expect(await discover()).toMatchObject({ discovered: true, error: null, tools: found });
    await s.billing.stop();
    expect(await discover()).toMatchObject({ error: expect.stringContaining('ECONNREFUSED'), tools: found });
    expect((await discover({ key })).error).toBe('It could not be reached. An admin can see why.');
  });

  it('call a model, and say what is wrong with it', async () => {
    const s = await world.scene();
    const test = async (name: string) =>
      (await s.gql(`mutation { testModel(name: "${name}") { error } }`)).testModel.error;
    expect([await test('small'), s.requests.length]).toEqual([null, 3]);
    s.answer(() => ({ status: 401, body: { error: { message: 'Bad key' } } }));
    expect(await test('small')).toContain('401: Bad key');

    await s.define([{ kind: 'model', name: 'gpt', provider: 'openai', id: 'gpt-4o' }]);
    expect(await test('gpt')).toContain('OPENAI_API_KEY');
    expect(
      (
        await s.gql(
          '{ modelSetup { ready defaultModel { name } models { name configured price { input } } } }',
        )
      ).modelSetup,
    ).toEqual({
      ready: true,
      defaultModel: null,
      models: [
        { name: 'gpt', configured: false, price: { input: 2.5 } },
        { name: 'small', configured: true, price: { input: 1 } },
      ],
    });
  });
});

it('counts usage by day and by agent, once for each top-level run that the reader can see', async () => {
  const s = await world.scene({
    model: ({ prompt }) =>
      prompt === 'fail' ? { status: 400 } : { text: 'ok', usage: { input: 500_000, output: 0 } },
  });
  await s.define([
    { kind: 'agent', name: 'child' },
    { kind: 'agent', name: 'hush', visibility: 'private' },
    { steps: [{ id: 'call', call: 'child', input: '{{input}}' }] },
  ]);
  const ids = [
    await s.start({ input: 'a' }),
    await s.start({ input: 'fail' }),
    await s.start({ name: 'hush' }),
  ];
  for (const id of ids) await s.ended(id);
  await world.stack.sql("UPDATE runs SET created_at = created_at - interval '48 hours' WHERE id = $1", [
    ids[0],
  ]);

  const query =
    '{ usage(days: 5) { total { runs failures costUsd } days { runs } agents { name runs costUsd } } definition(name: "main") { lastRun { id } } }';
  const { usage, definition } = await s.gql(query, {}, { key: (await s.person('viewer')).key });
  expect(usage).toMatchObject({
    total: { runs: 2, failures: 1, costUsd: 0.5 },
    agents: [{ name: 'main', runs: 2, costUsd: 0.5 }],
  });
  expect(usage.days.map(({ runs }: any) => runs).join('')).toMatch(/^0?0101/);
  expect(definition.lastRun.id).toBe(ids[1]);
  expect((await s.gql(query)).usage.total.runs).toBe(3);
  await expect(s.gql('{ usage(timeZone: "Mars/Base") { total { runs } } }')).rejects.toThrow(
    'not a time zone',
  );
});
