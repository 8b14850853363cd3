import { describeModel, PROVIDER_APIS, type ProviderApi } from '@forge/domain';
import {
  type ModelScript,
  type ModelServer,
  type ScriptedReply,
  startModelServer,
} from '../../../../../tests/support/model-server';
import {
  assistantMessageOf,
  type ChatMessage,
  type ChatRequest,
  type Completion,
  type Endpoint,
  listModels,
  ModelError,
  streamChat,
} from '../..';

const PAY = { name: 'billing_pay', description: 'Pays', inputSchema: { type: 'object' } };
const PROMPT: ChatMessage[] = [
  { role: 'system', content: 'Be brief.' },
  { role: 'user', content: 'Pay 5' },
];
const CURRENT: Record<ProviderApi, string> = {
  chat: 'deepseek',
  responses: 'gpt-5.6',
  anthropic: 'claude-sonnet-5',
};

let server: ModelServer;
// A server each, since what a model has refused is remembered by its address.
beforeEach(async () => void (server = await startModelServer()));
afterEach(() => server.close());

const endpointOf = (api: ProviderApi, fields: Partial<Endpoint> = {}): Endpoint => ({
  provider: 'eu',
  api,
  baseUrl: server.url,
  apiKey: 'sk-test-key',
  setIn: { key: 'the secret EU_KEY', url: 'the url of eu' },
  ...fields,
});

function ask(
  api: ProviderApi,
  script: ScriptedReply | ModelScript,
  { id = CURRENT[api], ...request }: Partial<ChatRequest> & { id?: string } = {},
) {
  server.setScript(typeof script === 'function' ? script : () => script);
  const model = describeModel({ provider: 'gateway', id });
  const signal = new AbortController().signal;
  return streamChat({
    endpoint: endpointOf(api),
    model,
    messages: PROMPT,
    tools: [],
    signal,
    onText: () => {},
    ...request,
  });
}

async function failureOf(reply: Promise<unknown>): Promise<ModelError> {
  const error = await reply.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ModelError);
  return error as ModelError;
}

/** The messages of the next turn, with the reply as it comes back from the database. */
function after(reply: Completion, before = PROMPT): ChatMessage[] {
  const results = reply.toolCalls.map(({ id }): ChatMessage => ({
    role: 'tool',
    callId: id,
    content: 'paid',
  }));
  return [...before, assistantMessageOf(JSON.parse(JSON.stringify(reply))), ...results];
}

const last = () => server.requests.at(-1)!;
const refusals = () => server.requests.flatMap(({ refusal }) => refusal ?? []);
const THINKS_AND_PAYS = {
  reasoning: 'The amount is 5.',
  text: 'Paying.',
  toolCalls: [{ name: 'pay', args: { amount: 5 } }, { name: 'pay' }],
};

describe.each(PROVIDER_APIS)('%s', (api) => {
  const keptReasoning = () =>
    /"(reasoning_content|encrypted_content|signature)":/.test(JSON.stringify(last().body));

  it('streams the reply without its reasoning, and reads the cache in its usage', async () => {
    const pieces: string[] = [];
    const usage = { input: 900, output: 40, cachedInput: 600, cacheWrite: 200 };
    const reply = await ask(
      api,
      { reasoning: 'Hmm, five.', chunks: ['It is ', 'paid.'], usage },
      { onText: (text) => pieces.push(text) },
    );
    expect(reply).toMatchObject({ text: 'It is paid.', reasoning: 'Hmm, five.', usage });
    expect(pieces).toEqual(['It is ', 'paid.']);
    expect(last()).toMatchObject({
      api,
      system: 'Be brief.',
      prompt: 'Pay 5',
      headers: { authorization: 'Bearer sk-test-key' },
    });
  });

  it('sends its reasoning back in a tool loop', async () => {
    const first = await ask(api, THINKS_AND_PAYS, { tools: [PAY] });
    expect(first.toolCalls).toMatchObject([{ name: PAY.name, args: { amount: 5 } }, { args: {} }]);
    await ask(api, { text: 'Done' }, { tools: [PAY], messages: after(first) });
    expect(last().toolResults).toEqual(['paid', 'paid']);
    expect(keptReasoning()).toBe(true);
    expect(refusals()).toEqual([]);
  });

  it.each(PROVIDER_APIS)(
    'goes on from a turn of another model, on %s, without its reasoning',
    async (other) => {
      const odd = { ...THINKS_AND_PAYS, toolCalls: [{ name: 'pay', id: 'functions.pay:0' }] };
      const first = await ask(other, odd, { tools: [PAY], endpoint: endpointOf(other, { provider: 'us' }) });
      await ask(api, { text: 'Done' }, { tools: [PAY], messages: after(first) });
      expect(last().toolResults).toEqual(['paid']);
      expect(keptReasoning()).toBe(false);
      expect(refusals()).toEqual([]);
    },
  );

  it('offers a tool whose schema is a choice', async () => {
    const by = (name: string) => ({
      type: 'object',
      properties: { [name]: { type: 'string' } },
      required: [name],
    });
    await ask(api, { text: 'ok' }, { tools: [{ ...PAY, inputSchema: { oneOf: [by('iban'), by('card')] } }] });
    expect(last().tools).toEqual([PAY.name]);
  });

  it.each<[string, ScriptedReply, string, string]>([
    ['at its limit', { text: 'It is pa', finishReason: 'length' }, 'cut', 'It is pa'],
    [
      'at its limit, inside a call',
      { toolCalls: [{ name: 'pay' }, { name: 'pay', args: '{"amount": 5' }], finishReason: 'length' },
      'cut',
      '',
    ],
    ['for a reason of its own', { text: 'It is pa', finishReason: 'abort' }, 'unknownEnd', 'It is pa'],
    ['with nothing said', { text: ' \n' }, 'empty', ' \n'],
    ['with nothing but reasoning', { reasoning: 'Hmm.' }, 'empty', ''],
    ['with its connection', { text: 'It is pa', cut: true }, 'brokenOff', 'It is pa'],
  ])('fails a reply that ends %s, and keeps what came', async (_how, reply, fault, text) => {
    const error = await failureOf(ask(api, reply, { tools: [PAY] }));
    const usage = fault === 'brokenOff' ? null : { input: 10, output: 5 };
    expect(error).toMatchObject({ fault, details: { partial: { text, usage } } });
  });

  it('takes an overload that is reported before any of the reply for an outage', async () => {
    const events = [{ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }];
    expect(await failureOf(ask(api, { events }))).toMatchObject({
      fault: 'unavailable',
      message: expect.stringContaining('Overloaded'),
      details: { refused: true },
    });
  });

  it('offers a tool with a list whose items may be anything', async () => {
    const inputSchema = { type: 'object', properties: { ids: { type: 'array' } } };
    await ask(api, { text: 'ok' }, { tools: [{ ...PAY, inputSchema }] });
    expect(refusals()).toEqual([]);
  });

  it.each([
    'input length and `max_tokens` exceed context limit: 197000 + 8192 > 200000',
    '`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 3000 `inputs` tokens and 4096 `max_new_tokens`',
    "This model's maximum prompt length is 131072 but the request contains 140000 tokens.",
  ])('takes "%s" for an overflow, which shortens no later reply', async (message) => {
    const full = { status: 400, body: { error: { message } } };
    expect((await failureOf(ask(api, full, { maxOutputTokens: 8192 }))).fault).toBe('tooLong');
    await ask(api, { text: 'ok' }, { maxOutputTokens: 8192 });
    expect(last().body.max_tokens ?? last().body.max_output_tokens).toBe(8192);
  });

  it.each<[string, number, object, string]>([
    [
      'a wrong key',
      401,
      { message: 'Incorrect API key: sk-test-key' },
      'Incorrect API key: [redacted]. Check the secret EU_KEY.',
    ],
    [
      'an unknown id',
      404,
      { type: 'not_found_error', message: 'model: nope' },
      "model: nope. Check the model's `id`",
    ],
    [
      'an unknown id, at Ollama',
      404,
      { message: 'model "nope" not found, try pulling it first' },
      "Check the model's `id`",
    ],
    ['a wrong address', 404, { message: 'Not Found' }, 'Check the url of eu'],
    [
      'a spent quota',
      429,
      { code: 'insufficient_quota', message: 'You exceeded your quota.' },
      'your quota. Add credit',
    ],
    ['no credit', 400, { message: 'Your credit balance is too low' }, 'too low. Add credit'],
    [
      'a refused parameter',
      400,
      { message: '`top_p` is not allowed for this model' },
      'Change or remove `params.topP`',
    ],
  ])('fails at once on %s, with the reason and what to change', async (_what, status, error, words) => {
    const failure = await failureOf(ask(api, { status, body: { error } }, { params: { topP: 0.5 } }));
    expect(failure).toMatchObject({
      transient: false,
      message: expect.stringContaining(words),
      details: { refused: true },
    });
    expect(server.requests).toHaveLength(1);
  });

  it('says that a web site is no provider', async () => {
    const page = { body: '<html><title>Sign in</title>', headers: { 'content-type': 'text/html' } };
    expect(await failureOf(ask(api, page))).toMatchObject({
      transient: false,
      message: expect.stringContaining('It sent: Sign in'),
    });
  });

  it("keeps the address's query, and sends the provider's headers", async () => {
    const endpoint = endpointOf(api, {
      baseUrl: `${server.url}/?api-version=7`,
      headers: { 'Api-Key': 'k-1' },
    });
    await ask(api, { text: 'ok' }, { endpoint });
    expect(last()).toMatchObject({
      url: expect.stringMatching(/^\/v1\/[a-z/]+\?api-version=7$/),
      headers: { 'api-key': 'k-1' },
    });
  });

  it('reaches a private address under the outgoing rules only if it is allowed', async () => {
    const error = await failureOf(ask(api, { text: 'ok' }, { endpoint: endpointOf(api, { allowed: [] }) }));
    expect(error).toMatchObject({
      transient: false,
      message: expect.stringContaining('FORGE_OUTBOUND_ALLOW'),
    });
    expect(server.requests).toEqual([]);
    await ask(api, { text: 'ok' }, { endpoint: endpointOf(api, { allowed: ['127.0.0.1'] }) });
  });

  it('asks for a schema, and goes without where the server refuses it', async () => {
    const schema = { type: 'object', properties: { paid: { type: 'boolean' } }, additionalProperties: false };
    const hasFormat = ({ body }: { body: object }) => JSON.stringify(body).includes('json_schema');
    const reply = await ask(api, (request) => (hasFormat(request) ? { status: 400 } : '{"paid":true}'), {
      schema,
    });
    expect(reply.text).toBe('{"paid":true}');
    expect(server.requests.map(hasFormat)).toEqual([true, false]);
  });

  it('fails when the server has read only a part of the prompt', async () => {
    const messages: ChatMessage[] = [{ role: 'user', content: 'The order was paid in full. '.repeat(1000) }];
    const reading = (input: number) => ask(api, { text: 'ok', usage: { input, output: 5 } }, { messages });
    expect(await failureOf(reading(4096))).toMatchObject({
      fault: 'tooLong',
      message: expect.stringContaining('read only 4096'),
    });
    expect((await reading(7000)).text).toBe('ok');
  });

  it('lists models, with what the provider says of them', async () => {
    const pricing = { prompt: '0.00000125', completion: '0.00001', input_cache_read: '0.000000125' };
    server.listed.push(
      { id: 'text-embedding-3-small' },
      { id: 'auto', pricing: { prompt: '-1', completion: '-1' } },
      { id: 'big', context_length: 8000, pricing },
    );
    expect(await listModels(endpointOf(api), new AbortController().signal)).toEqual([
      { id: 'auto', type: 'chat' },
      {
        id: 'big',
        type: 'chat',
        contextWindow: 8000,
        price: { input: 1.25, cachedInput: 0.125, output: 10 },
      },
      { id: 'text-embedding-3-small', type: 'embedding' },
    ]);
  });
});

describe('Chat Completions', () => {
  it('learns the name that a reasoning model has for its limit', async () => {
    for (let call = 0; call < 2; call++)
      await ask('chat', { text: 'ok' }, { id: 'gpt-5-mini', maxOutputTokens: 500 });
    expect(server.requests.map(({ body }) => body.max_completion_tokens)).toEqual([undefined, 500, 500]);
  });

  it("lowers a limit of Forge's own to what the model takes, and never the definition's", async () => {
    await ask('chat', { text: 'ok' }, { id: 'gpt-4o', maxOutputTokens: 64_000 });
    expect(last().body.max_tokens).toBe(16_384);
    const model = describeModel({ provider: 'gateway', id: 'gpt-4o', maxOutputTokens: 20_000 });
    expect((await failureOf(ask('chat', { text: 'ok' }, { model }))).message).toContain(
      "Change the model's `maxOutputTokens`",
    );
  });

  it('halves a limit that the window has no room for', async () => {
    const full = {
      status: 400,
      body: { message: "This model's maximum context length is 20000 tokens, and max_tokens is too large." },
    };
    await ask('chat', ({ body }) => (body.max_tokens > 19_000 ? full : 'ok'), { maxOutputTokens: 64_000 });
    expect(server.requests.map(({ body }) => body.max_tokens)).toEqual([64_000, 32_000, 16_000]);
  });

  it('turns reasoning off for tools where it must, and says so, unless an effort was asked for', async () => {
    const reply = await ask('chat', { text: 'ok' }, { id: 'gpt-5.6', tools: [PAY] });
    expect(reply.notes).toEqual([expect.stringContaining('Reasoning was turned off')]);
    const error = await failureOf(
      ask('chat', { text: 'ok' }, { id: 'gpt-5.6', tools: [PAY], params: { reasoningEffort: 'high' } }),
    );
    expect(error.message).toContain('`api: responses`');
  });

  it('offers more than 128 tools', async () => {
    const tools = Array.from({ length: 200 }, (_, index) => ({ ...PAY, name: `crm_tool${index}` }));
    const relayed = { name: 'moreTools', args: { tool: 'crm_tool199', arguments: { id: 7 } } };
    const first = await ask('chat', { toolCalls: [relayed, { name: 'crm_tool0' }] }, { tools });
    expect(last().system).toMatch(/^Be brief\.[^]*crm_tool127[^]*crm_tool199/);
    expect(first.toolCalls).toMatchObject([{ name: 'crm_tool199', args: { id: 7 } }, { name: 'crm_tool0' }]);
    await ask('chat', { text: 'ok' }, { tools, messages: after(first) });
    expect(last().messages[2]?.tool_calls?.map((call) => call.function.name)).toEqual([
      'moreTools',
      'crm_tool0',
    ]);
  });

  const delta = (fields: object, finish: string | null = null) => ({
    choices: [{ delta: fields, finish_reason: finish }],
  });
  it.each<[string, ScriptedReply]>([
    ['between tags', { chunks: ['<th', 'ink>Five.</thi', 'nk>\n\nPaid'] }],
    ["in vLLM's field", { events: [delta({ reasoning: 'Five.' }), delta({ content: 'Paid' }, 'stop')] }],
    [
      'under both names',
      {
        events: [
          delta({ reasoning: 'Five.', reasoning_content: 'Five.' }),
          delta({ content: 'Paid' }, 'stop'),
        ],
      },
    ],
  ])('keeps reasoning that comes %s out of the reply', async (_how, reply) => {
    let shown = '';
    expect(await ask('chat', reply, { onText: (text) => (shown += text) })).toMatchObject({
      text: 'Paid',
      reasoning: 'Five.',
    });
    expect(shown).toBe('Paid');
  });

  it('stops streaming a model whose reasoning has no opening tag', async () => {
    const reply = { chunks: ['Five.\n', '</think>\n\n', 'Paid'] };
    expect(await ask('chat', reply)).toMatchObject({ text: 'Paid', reasoning: 'Five.' });
    const onText = jest.fn();
    expect((await ask('chat', reply, { onText })).text).toBe('Paid');
    expect(onText).not.toHaveBeenCalled();
  });

  it('takes what such a model wrote before it was cut off for reasoning', async () => {
    const cut = (text: string) => failureOf(ask('chat', { text, finishReason: 'length' }));
    expect((await cut('Five.\n</think>\nPa')).details.partial).toMatchObject({ text: 'Pa' });
    expect((await cut('Is it five')).details.partial).toMatchObject({ text: '', reasoning: 'Is it five' });
  });

  it('sends params', async () => {
    await ask('chat', { text: 'ok' }, { params: { temperature: 0, topP: 0.9, reasoningEffort: 'low' } });
    expect(last().body).toMatchObject({ temperature: 0, top_p: 0.9, reasoning_effort: 'low' });
  });
});

describe('Responses', () => {
  test('takes a reply that fills its limit as cut, though the server calls it completed', async () => {
    const filling = (output: number) =>
      ask('responses', { text: 'Once', usage: { input: 10, output } }, { maxOutputTokens: 20 });
    expect((await failureOf(filling(20))).fault).toBe('cut');
    expect((await filling(19)).text).toBe('Once');
  });

  it('stores nothing at the provider', async () => {
    await ask('responses', { text: 'ok' }, { params: { reasoningEffort: 'low' }, maxOutputTokens: 900 });
    expect(last().body).toMatchObject({ store: false, reasoning: { effort: 'low' }, max_output_tokens: 900 });
  });

  it.each(['gpt-4.1', 'gpt-5-unverified'])(
    'asks %s for no more than it gives, once it has refused',
    async (id) => {
      await ask('responses', { text: 'ok' }, { id });
      const before = server.requests.length;
      await ask('responses', { text: 'ok' }, { id });
      expect(server.requests).toHaveLength(before + 1);
    },
  );

  it('fails on an effort that the model refuses', async () => {
    const error = await failureOf(
      ask('responses', { text: 'ok' }, { id: 'gpt-4.1', params: { reasoningEffort: 'low' } }),
    );
    expect(error.message).toContain('`params.reasoningEffort`');
  });

  it('does not take an error for a refusal once the model has begun to reason', async () => {
    const events = [
      { type: 'response.output_item.added', item: { type: 'reasoning' } },
      { type: 'error', code: 'server_error', message: 'Sorry' },
    ];
    const { fault, details } = await failureOf(ask('responses', { events }));
    expect([fault, details.refused]).toEqual(['brokenOff', undefined]);
  });

  it('takes the final answer, without the commentary before it', async () => {
    const message = (phase: string, text: string) => ({
      type: 'message',
      phase,
      content: [{ type: 'output_text', text }],
    });
    const output = [message('commentary', 'Let me look. '), message('final_answer', 'Paid')];
    expect((await ask('responses', { body: { status: 'completed', output } })).text).toBe('Paid');
  });
});

describe('Messages', () => {
  it('marks the system prompt and the end of a tool loop for the cache, and not a lone prompt', async () => {
    const marks = () => JSON.stringify(last().body).split('cache_control').length - 1;
    await ask('anthropic', { text: 'ok' });
    expect(marks()).toBe(1);
    const first = await ask('anthropic', THINKS_AND_PAYS, { tools: [PAY] });
    await ask('anthropic', { text: 'ok' }, { tools: [PAY], messages: after(first) });
    expect(last().body.messages.at(-1).content.at(-1)).toMatchObject({
      type: 'tool_result',
      cache_control: { type: 'ephemeral' },
    });
    expect(marks()).toBe(2);
  });

  it('goes on without thinking that was bound to another system prompt', async () => {
    const first = await ask('anthropic', THINKS_AND_PAYS, { tools: [PAY] });
    const changed = PROMPT.with(0, { role: 'system', content: 'Be brief. [Some history was left out.]' });
    expect(
      (await ask('anthropic', { text: 'Done' }, { tools: [PAY], messages: after(first, changed) })).text,
    ).toBe('Done');
    expect(refusals()).toEqual([expect.stringContaining('signature')]);
  });

  it('asks for the longest reply that the model gives', async () => {
    await ask('anthropic', { text: 'ok' }, { id: 'claude-opus-4-1' });
    expect(last().body.max_tokens).toBe(32_000);
  });

  it('sends a temperature in the version of the API that takes one, and an effort as adaptive thinking', async () => {
    await ask('anthropic', { text: 'ok' }, { params: { temperature: 0 } });
    expect(last().body.temperature).toBe(0);
    await ask('anthropic', { text: 'ok' }, { params: { reasoningEffort: 'high' } });
    expect(last().body).toMatchObject({ thinking: { type: 'adaptive' }, output_config: { effort: 'high' } });
  });

  it('takes an address without /v1, and nothing from the ANTHROPIC_ variables', async () => {
    const env = {
      ...process.env,
      ANTHROPIC_AUTH_TOKEN: 'sk-other',
      ANTHROPIC_CUSTOM_HEADERS: 'x-team: the-other',
    };
    const replaced = jest.replaceProperty(process, 'env', env);
    await ask(
      'anthropic',
      { text: 'ok' },
      { endpoint: endpointOf('anthropic', { baseUrl: server.url.replace('/v1', '') }) },
    );
    replaced.restore();
    expect(last().headers['x-api-key']).toBe('sk-test-key');
    expect(JSON.stringify(last().headers)).not.toContain('-other');
  });
});
