import { LLMock } from '@copilotkit/aimock';
import { describeModel, PROVIDER_APIS, type ProviderApi } from '@forge/domain';
import { assistantMessageOf, type ChatMessage, type Completion, ModelError, streamChat } from '..';

// Others wrote this server, so it cannot share a misreading of the protocol with the client.
const mock = new LLMock({ host: '127.0.0.1', port: 0, chunkSize: 3 });
beforeAll(() => mock.start());
afterAll(() => mock.stop());

function ask(api: ProviderApi, messages: ChatMessage[]): Promise<Completion> {
  return streamChat({
    endpoint: {
      provider: 'mock',
      api,
      baseUrl: `${mock.url}/v1`,
      apiKey: 'sk-test-key',
      setIn: { key: 'KEY', url: 'URL' },
    },
    model: describeModel({ provider: 'gateway', id: 'small' }),
    messages,
    tools: [{ name: 'pay', description: 'Pays', inputSchema: { type: 'object' } }],
    signal: new AbortController().signal,
    onText: () => {},
  });
}

describe.each(PROVIDER_APIS)('against an independent server, %s', (api) => {
  afterEach(() => void mock.clearFixtures());

  it('goes through a tool loop', async () => {
    const payments = [{ amount: 1, note: '5" \\ $& é' }, { amount: 2 }];
    mock.onToolResult('second', {
      content: 'Both are paid 🙂',
      reasoning: 'Two results came.',
      usage: { input_tokens: 30, output_tokens: 7, prompt_tokens: 30, completion_tokens: 7 },
    });
    mock.onMessage('pay twice', {
      toolCalls: ['first', 'second'].map((id, at) => ({
        id,
        name: 'pay',
        arguments: JSON.stringify(payments[at]),
      })),
    });
    const prompt: ChatMessage = { role: 'user', content: 'pay twice' };
    const first = await ask(api, [prompt]);
    const { toolCalls } = first;
    expect(toolCalls.map(({ args }) => args)).toEqual(payments);

    const results = toolCalls.map(({ id }): ChatMessage => ({ role: 'tool', callId: id, content: 'paid' }));
    const last = await ask(api, [prompt, assistantMessageOf(first), ...results]);
    expect(last).toMatchObject({ text: 'Both are paid 🙂', reasoning: 'Two results came.', toolCalls: [] });
    expect(last.usage?.output).toBeGreaterThan(0);
  });

  it('takes a reply that stopped at its limit for a failure', async () => {
    mock.onMessage('go on', { content: 'It began with', finishReason: 'length' });
    const error = await ask(api, [{ role: 'user', content: 'go on' }]).catch((thrown) => thrown);
    expect(error).toMatchObject({ fault: 'cut', details: { partial: { text: 'It began with' } } });
  });

  it('reads its errors', async () => {
    mock.nextRequestError(429, {
      message: 'Out of credit',
      type: 'insufficient_quota',
      code: 'insufficient_quota',
    });
    const error = await ask(api, [{ role: 'user', content: 'hi' }]).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ModelError);
    expect(error).toMatchObject({
      message: expect.stringMatching(/^The model provider answered 429: Out of credit\. Add credit/),
      transient: false,
    });
  });
});
