import { LLMock } from '@copilotkit/aimock';
import { describeModel } from '@forge/domain';
import { type ChatMessage, type Completion, ModelError, streamChat } from '..';

// Others wrote this server, so it cannot share a misreading of the protocol with the client.
const mock = new LLMock({ host: '127.0.0.1', port: 0, chunkSize: 3 });
beforeAll(() => mock.start());
afterAll(() => mock.stop());

function ask(messages: ChatMessage[]): Promise<Completion> {
  return streamChat({
    endpoint: { provider: 'openai', baseUrl: `${mock.url}/v1`, apiKey: 'sk-test-key' },
    model: describeModel({ provider: 'gateway', id: 'small' }),
    messages,
    tools: [{ name: 'pay', description: 'Pays', inputSchema: { type: 'object' } }],
    signal: new AbortController().signal,
    onText: () => {},
  });
}

describe('against an independent server', () => {
  it('goes through a tool loop', async () => {
    const payments = [{ amount: 1, note: '5" \\ $& é' }, { amount: 2 }];
    mock.onToolResult('second', { content: 'Both are paid 🙂' });
    mock.onMessage('pay twice', {
      toolCalls: ['first', 'second'].map((id, at) => ({
        id,
        name: 'pay',
        arguments: JSON.stringify(payments[at]),
      })),
    });
    const prompt: ChatMessage = { role: 'user', content: 'pay twice' };
    const { text, toolCalls } = await ask([prompt]);
    expect(toolCalls.map(({ args }) => args)).toEqual(payments);

    const results = toolCalls.map(({ id }): ChatMessage => ({ role: 'tool', callId: id, content: 'paid' }));
    const last = await ask([prompt, { role: 'assistant', content: text, toolCalls }, ...results]);
    expect(last).toMatchObject({ text: 'Both are paid 🙂', toolCalls: [] });
    expect(last.usage?.output).toBeGreaterThan(0);
  });

  it('reads its errors', async () => {
    mock.nextRequestError(429, { message: 'Out of credit', code: 'insufficient_quota' });
    const error = await ask([{ role: 'user', content: 'hi' }]).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ModelError);
    expect(error).toMatchObject({
      message: 'The model provider answered 429: Out of credit',
      transient: false,
    });
  });
});
