import { gzipSync } from 'node:zlib';
import { describeModel, LIMITS } from '@forge/domain';
import { startHttpServer } from '../../../../tests/support/http-server';
import {
  type ModelServer,
  type ScriptedReply,
  startModelServer,
} from '../../../../tests/support/model-server';
import { until } from '../../../../tests/support/until';
import {
  assistantMessageOf,
  type ChatMessage,
  type ChatRequest,
  type Completion,
  type Endpoint,
  ModelError,
  streamChat,
} from '..';

const KEY = 'sk-test-key';
const PAY = { name: 'pay', description: 'Pays', inputSchema: { type: 'object' } };

let server: ModelServer;
beforeAll(async () => {
  server = await startModelServer();
});
afterAll(() => server.close());

const endpoint = (fields: Partial<Endpoint> = {}): Endpoint => ({
  provider: 'gateway',
  api: 'chat',
  baseUrl: server.url,
  apiKey: KEY,
  setIn: { key: 'THE_KEY', url: 'THE_URL' },
  ...fields,
});

function ask(reply: ScriptedReply, request: Partial<ChatRequest> = {}): Promise<Completion> {
  server.setScript(() => reply);
  return streamChat({
    endpoint: endpoint(),
    model: describeModel({ provider: 'gateway', id: 'small' }),
    messages: [{ role: 'user', content: 'hi' }],
    tools: [],
    signal: new AbortController().signal,
    onText: () => {},
    ...request,
  });
}

async function failureOf(reply: ScriptedReply, request?: Partial<ChatRequest>): Promise<ModelError> {
  const error = await ask(reply, request).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ModelError);
  return error;
}

const delta = (fields: object, finish: string | null = null) => ({
  choices: [{ delta: fields, finish_reason: finish }],
});
const stream = (...deltas: object[]) => ({
  events: [...deltas.map((each) => delta(each)), delta({}, 'stop')],
});
const lastRequest = () => server.requests.at(-1)!;

/** The assistant message that the provider gets on the next turn. */
async function sentBack(reply: Completion): Promise<any> {
  const results = reply.toolCalls.map(({ id }): ChatMessage => ({
    role: 'tool',
    callId: id,
    content: 'done',
  }));
  await ask({ text: 'ok' }, { messages: [assistantMessageOf(reply), ...results] });
  return lastRequest().messages[0];
}

describe('the request', () => {
  it.each(['openai', 'gateway'])(
    "to %s at an address that is not OpenAI's caps output with max_tokens, and holds nothing that a provider may refuse",
    async (provider) => {
      await ask(
        { text: 'ok' },
        {
          endpoint: endpoint({ provider }),
          model: describeModel({ provider, id: 'm', maxOutputTokens: 77 }),
        },
      );
      expect(lastRequest().body).toEqual({
        model: 'm',
        messages: [{ role: 'user', content: 'hi' }],
        stream: true,
        stream_options: { include_usage: true },
        max_tokens: 77,
      });
    },
  );

  it("passes a tool's schema through intact", async () => {
    const inputSchema = {
      type: 'object',
      properties: { to: { $ref: '#/$defs/party' } },
      $defs: { party: { oneOf: [{ type: 'string', format: 'email' }, { type: 'null' }] } },
      additionalProperties: false,
    };
    await ask(
      { text: 'ok' },
      {
        tools: [
          { ...PAY, inputSchema },
          { ...PAY, name: 'bare', inputSchema: {} },
        ],
      },
    );
    expect(lastRequest().body.tools.map((tool: any) => tool.function.parameters)).toEqual([
      inputSchema,
      { type: 'object', properties: {} },
    ]);
  });

  it('carries its own key, and nothing from the OPENAI_ variables', async () => {
    const env = { ...process.env, OPENAI_API_KEY: 'sk-other', OPENAI_ORG_ID: 'org-other' };
    const replaced = jest.replaceProperty(process, 'env', env);
    await ask({ text: 'ok' });
    expect(lastRequest().headers.authorization).toBe(`Bearer ${KEY}`);
    await ask({ text: 'ok' }, { endpoint: endpoint({ apiKey: undefined }) });
    replaced.restore();
    expect(lastRequest().headers).not.toHaveProperty('authorization');
    expect(JSON.stringify(lastRequest().headers)).not.toContain('-other');
  });

  it('holds no empty message, broken character or invalid tool name', async () => {
    const messages: ChatMessage[] = [
      { role: 'user', content: 'a\ud800' },
      { role: 'assistant', content: '', toolCalls: [{ id: 'c', name: 'made.up name', args: {} }] },
      { role: 'tool', callId: 'c', content: '' },
    ];
    await ask({ text: 'ok' }, { messages });
    expect(lastRequest().messages).toMatchObject([
      { content: 'a\ufffd' },
      { content: null, tool_calls: [{ function: { name: 'made_up_name', arguments: '{}' } }] },
      { content: '(no output)' },
    ]);
  });

  it('is not sent when the model cannot call the tools on offer', async () => {
    const before = server.requests.length;
    const model = describeModel({ provider: 'gateway', id: 'plain', toolCalling: false });
    expect(await failureOf({}, { model, tools: [PAY] })).toMatchObject({
      details: { refused: true },
      transient: false,
    });
    expect(server.requests).toHaveLength(before);
  });
});

describe('the reply', () => {
  it('arrives in whole characters, with its usage', async () => {
    const pieces: string[] = [];
    const reply = await ask(
      { chunks: ['a\ud83d', '\ude42', '\0é'] },
      { onText: (text) => pieces.push(text) },
    );
    expect(pieces).toEqual(['a', '🙂', '\0é']);
    expect(reply).toEqual({
      text: 'a🙂\0é',
      toolCalls: [],
      usage: { input: 10, output: 5 },
      by: 'gateway/small',
    });
  });

  const whole = { choices: [{ message: { content: 'hello' }, finish_reason: 'stop' }] };
  const line = `data: ${JSON.stringify(delta({ content: 'hello' }, 'stop'))}`;
  it.each<[string, ScriptedReply]>([
    ['among comment lines', { events: [': PROCESSING\n\n', `${line}\n\n`, ': PROCESSING\n\n'] }],
    ['with Windows line ends', { events: [`${line}\r\n\r\n`] }],
    ['split inside a line', { events: [line.slice(0, 20), `${line.slice(20)}\n\n`] }],
    ['as a list of parts', stream({ content: [{ type: 'thinking' }, { type: 'text', text: 'hello' }] })],
    ['whole, from a gateway that does not stream', { body: whole }],
    ['as a stream under the wrong content type', { body: `${line}\n\n` }],
  ])('is read %s', async (_how, reply) => {
    expect(await ask(reply)).toMatchObject({ text: 'hello', usage: null });
  });

  it('is read from a gateway that compresses it unasked', async () => {
    const headers = { 'content-type': 'text/event-stream', 'content-encoding': 'gzip' };
    const gateway = await startHttpServer(() => ({ headers, body: gzipSync(`${line}\n\n`) }));
    const reply = await ask({}, { endpoint: endpoint({ baseUrl: gateway.url }) }).finally(() =>
      gateway.close(),
    );
    expect(reply.text).toBe('hello');
  });

  it('loses only its usage when the stream breaks after the finish', async () => {
    expect(await ask({ ...stream({ content: 'done' }), cut: true })).toMatchObject({
      text: 'done',
      usage: null,
    });
  });

  it.each([
    [
      { prompt_tokens: 10, completion_tokens: 2, total_tokens: 50 },
      { input: 10, output: 40 },
    ],
    [{ prompt_tokens: 0, completion_tokens: 0 }, null],
    [{ prompt_tokens: -1, completion_tokens: 5 }, null],
    [{ total_tokens: 5 }, null],
  ])('reads the usage %j as %j', async (usage, read) => {
    const { events } = stream({ content: 'x' });
    expect((await ask({ events: [...events, { choices: [], usage }] })).usage).toEqual(read);
  });

  it('is cut even when a gateway goes on to say "stop"', async () => {
    const { events } = stream({ content: 'Half' });
    const error = await failureOf({ events: [events[0], delta({}, 'length'), delta({}, 'stop')] });
    expect(error).toMatchObject({ fault: 'cut', details: { partial: { text: 'Half' } } });
  });

  it('has its tool calls even when it finishes with "stop"', async () => {
    const reply = await ask({ toolCalls: [{ name: 'pay', args: { amount: 1 } }], finishReason: 'stop' });
    expect(reply.toolCalls).toMatchObject([{ name: 'pay', args: { amount: 1 } }]);
  });

  it('may be 5 MB, but not over the limit', async () => {
    const megabytes = (count: number) => ({ chunks: Array(count).fill('x'.repeat(2 ** 20)) });
    expect((await ask(megabytes(5))).text).toHaveLength(5 * 2 ** 20);
    const error = await failureOf(megabytes(LIMITS.valueBytes / 2 ** 20 + 1));
    expect(error).toMatchObject({
      message: expect.stringContaining('larger than the limit'),
      transient: false,
    });
  });
});

describe('the next turn sends back', () => {
  const call = { index: 0, id: 'c', function: { name: 'pay', arguments: '{}' } };

  it("DeepSeek's reasoning", async () => {
    const reply = await ask(
      stream({ reasoning_content: 'Let me ' }, { reasoning_content: 'see', tool_calls: [call] }),
    );
    expect(reply.text).toBe('');
    expect((await sentBack(reply)).reasoning_content).toBe('Let me see');
  });

  it("Gemini's signature, which came in a delta of its own", async () => {
    const extra_content = { google: { thought_signature: 'sig' } };
    const reply = await ask(stream({ tool_calls: [call] }, { tool_calls: [{ extra_content }] }));
    expect((await sentBack(reply)).tool_calls).toMatchObject([{ id: 'c', extra_content }]);
  });

  it("OpenRouter's reasoning, joined into the blocks that were signed", async () => {
    const block = { type: 'reasoning.text', index: 0 };
    const sealed = { type: 'reasoning.encrypted', index: 1, data: 'abc' };
    const details = [
      { ...block, text: 'Let me ' },
      { ...block, text: 'see' },
      { ...block, signature: 's' },
      sealed,
    ];
    const reply = await ask(
      stream(...details.map((each) => ({ reasoning_details: [each] })), { tool_calls: [call] }),
    );
    expect((await sentBack(reply)).reasoning_details).toEqual([
      { ...block, text: 'Let me see', signature: 's' },
      sealed,
    ]);
  });

  it('valid JSON in place of broken arguments', async () => {
    const reply = await ask({ toolCalls: [{ name: 'pay', args: '{"amount": ' }] });
    expect((await sentBack(reply)).tool_calls[0].function.arguments).toBe('{}');
  });
});

describe('a failure', () => {
  it.each([
    ...[408, 409, 429, 500, 503, 529].map((status) => [status, true] as const),
    ...[400, 401, 402, 403, 404].map((status) => [status, false] as const),
  ])('with status %i is transient: %s, and is not retried here', async (status, transient) => {
    const before = server.requests.length;
    const message = `The model provider answered ${status}: Scripted failure ${status}`;
    expect(await failureOf({ status })).toMatchObject({
      message: expect.stringContaining(message),
      transient,
      details: { refused: true },
    });
    expect(server.requests).toHaveLength(before + 1);
  });

  it.each(['code', 'type'])('whose %s is insufficient_quota is never transient', async (field) => {
    const reply = { status: 429, body: { error: { message: 'No credit', [field]: 'insufficient_quota' } } };
    expect((await failureOf(reply)).transient).toBe(false);
    expect((await failureOf({ ...reply, headers: { 'x-should-retry': 'true' } })).transient).toBe(false);
  });

  it('follows x-should-retry', async () => {
    expect((await failureOf({ status: 400, headers: { 'x-should-retry': 'true' } })).transient).toBe(true);
    expect((await failureOf({ status: 500, headers: { 'x-should-retry': 'false' } })).transient).toBe(false);
  });

  it.each<[Record<string, string>, number | undefined]>([
    [{ 'retry-after-ms': '250', 'retry-after': '9' }, 250],
    [{ 'retry-after': '1.5' }, 1500],
    [{ 'retry-after': '259200' }, 300_000],
    [{ 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' }, 300_000],
    [{ 'retry-after': 'Sat, 01 Jan 2000 00:00:00 GMT' }, 0],
    [{ 'retry-after': 'soon' }, undefined],
  ])('with %j asks for a wait of %s ms', async (headers, wait) => {
    expect((await failureOf({ status: 429, headers })).details.retryAfterMs).toBe(wait);
  });

  const partial = delta({ content: 'Half an ans' });
  it.each<[string, ScriptedReply, string, boolean]>([
    [
      'in a list',
      { status: 400, body: [{ error: { code: 400, message: 'Bad key' } }] },
      '400: Bad key',
      false,
    ],
    ['as text', { status: 400, body: { error: 'No such model' } }, '400: No such model', false],
    ['as a web page', { status: 502, body: '<html><title>Bad Gateway</title>' }, '502: Bad Gateway', true],
    ['in a 200 body', { body: { error: { code: 402, message: 'No credit' } } }, 'error: No credit', false],
    [
      'mid-stream',
      { events: [partial, { error: { code: 502, message: 'Upstream' } }] },
      'error: Upstream',
      true,
    ],
    [
      'mid-stream, in a list',
      { events: [partial, [{ error: { code: 400, message: 'No' } }]] },
      'error: No',
      false,
    ],
    [
      'inside a choice',
      { events: [{ choices: [{ error: { code: 429, message: 'Slow' } }] }] },
      'error: Slow',
      true,
    ],
    ['as a dropped connection', { text: 'Half', cut: true }, 'broke off', true],
    ['as a stream that ends early', { events: [partial] }, 'broke off', true],
    ['as a line that is not JSON', { events: [partial, 'data: {"cho\n\n'] }, 'broke off', true],
    ['as a refusal', stream({ refusal: 'I cannot' }), 'declined to answer: I cannot', false],
    ['as a filter', { text: 'Half', finishReason: 'content_filter' }, 'content filter', false],
    [
      'as the wrong site',
      { body: '<html><title>Sign in</title>' },
      'check its base URL. It sent: Sign in',
      false,
    ],
  ])('is understood %s', async (_how, reply, message, transient) => {
    expect(await failureOf(reply)).toMatchObject({ message: expect.stringContaining(message), transient });
  });

  it('counts as refused only if nothing can have been generated', async () => {
    expect((await failureOf({ text: 'Half', cut: true })).details.refused).toBe(false);
    const gone = await startModelServer();
    await gone.close();
    const error = await failureOf({}, { endpoint: endpoint({ baseUrl: gone.url }) });
    expect(error).toMatchObject({
      message: expect.stringContaining('ECONNREFUSED'),
      details: { refused: true },
      transient: true,
    });
  });

  it('says when the context was too long', async () => {
    const body = { error: { code: 'context_length_exceeded', message: 'Too many tokens' } };
    expect(await failureOf({ status: 400, body })).toMatchObject({ fault: 'tooLong', transient: false });
  });

  it('never quotes the key', async () => {
    const { message } = await failureOf({ status: 401, body: { error: { message: `Wrong key ${KEY}.` } } });
    expect(message).toBe('The model provider answered 401: Wrong key [redacted]. Check THE_KEY.');
  });

  it('ends a silence', async () => {
    const error = await failureOf({ text: 'Half', hang: true }, { idleTimeoutMs: 200 });
    expect(error).toMatchObject({ message: expect.stringContaining('sent nothing'), transient: true });
  });
});

describe('aborting', () => {
  const reason = new Error('Cancelled');

  it('hangs up mid-stream, and throws the reason', async () => {
    const stop = new AbortController();
    const reply = ask(
      { text: 'Half', hang: true },
      { signal: stop.signal, onText: () => stop.abort(reason) },
    );
    await expect(reply).rejects.toBe(reason);
    await until(() => lastRequest().aborted);
  });

  it('hangs up before the first byte', async () => {
    const stop = new AbortController();
    const reply = ask({}, { signal: stop.signal });
    server.setScript(() => new Promise(() => stop.abort(reason)));
    await expect(reply).rejects.toBe(reason);
    await until(() => lastRequest().aborted);
  });

  it('sends nothing once aborted', async () => {
    const before = server.requests.length;
    await expect(ask({}, { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
    expect(server.requests).toHaveLength(before);
  });
});
