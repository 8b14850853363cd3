import { describeModel, ValueError } from '@forge/domain';
import fc from 'fast-check';
import { type ChatMessage, fitMessages, inputTokenBound } from '..';
import type { FitRequest } from './fit';
import { chatRequest } from './formats/chat-request';
import type { WireCall } from './formats/wire-format';
import { messageBytes } from './tokens';

const modelOf = (contextWindow?: number) =>
  describeModel({ provider: 'gateway', id: 'small', contextWindow });
const fit = (window: number | undefined, request: Partial<FitRequest>) =>
  fitMessages({
    system: 'Be brief.',
    history: [],
    prompt: 'Go',
    rounds: [],
    tools: [],
    model: modelOf(window),
    ...request,
  });

const exchange = (question: string, answer: string): ChatMessage[] => [
  { role: 'user', content: question },
  { role: 'assistant', content: answer },
];

function round(name: string, results: string[], note = ''): ChatMessage[] {
  const toolCalls = results.map((_result, at) => ({ id: `${name}-${at}`, name: 'look', args: { note } }));
  return [
    { role: 'assistant', content: '', toolCalls },
    ...results.map((content, at): ChatMessage => ({ role: 'tool', callId: `${name}-${at}`, content })),
  ];
}

const bytesOf = (messages: ChatMessage[]) =>
  messages.reduce((sum, message) => sum + messageBytes(message), 0);

it('leaves alone what fits', () => {
  const [history, rounds] = [exchange('Hi', 'Hello'), round('a', ['found'])];
  expect(fit(8000, { history, rounds })).toEqual({
    usedBytes: [...history, ...rounds].map(messageBytes).reduce((a, b) => a + b),
    messages: [
      { role: 'system', content: 'Be brief.' },
      ...history,
      { role: 'user', content: 'Go' },
      ...rounds,
    ],
    cuts: [],
  });
});

it.each([8000, undefined])(
  'cuts a 5 MB result visibly, and keeps a small one whole (window %s)',
  (window) => {
    const huge = `start${'x'.repeat(5_000_000)}end`;
    const { messages, cuts } = fit(window, { rounds: round('a', [huge, 'small']) });
    const [, kept, missing, tail] = /^(startx+)\n\[… (\d+) characters cut …\]\n(x+end)$/.exec(
      messages.at(-2)!.content,
    )!;
    expect(kept!.length + Number(missing) + tail!.length).toBe(huge.length);
    expect(messages.at(-1)!.content).toBe('small');
    expect(cuts).toEqual([expect.stringContaining(`A tool result of ${huge.length} characters was cut`)]);
  },
);

it("cuts a call's oversized arguments, and keeps them an object", () => {
  const { messages, cuts } = fit(8000, { rounds: round('a', ['saved'], 'x'.repeat(100_000)) });
  expect(messages.slice(-2)).toMatchObject([
    { toolCalls: [{ id: 'a-0', args: { argumentsCutToFit: expect.stringContaining('characters cut') } }] },
    { content: 'saved' },
  ]);
  expect(cuts).toHaveLength(1);
});

it('drops the oldest exchanges first, and tells both the model and the reader', () => {
  const history = Array.from({ length: 100 }, (_, at) =>
    exchange(`Question ${at}`, 'word '.repeat(100)),
  ).flat();
  const { messages, cuts } = fit(4000, { history });
  const kept = messages.slice(1, -1);
  expect(kept.length).toBeGreaterThan(10);
  expect(kept).toEqual(history.slice(-kept.length));
  expect(cuts).toEqual([
    `The ${200 - kept.length} oldest messages of the conversation were left out to fit.`,
  ]);
  expect(messages[0]!.content).toContain(cuts[0]);
});

it('refuses a prompt that cannot fit, and never cuts it', () => {
  const refuse = () => fit(1000, { prompt: 'word '.repeat(1000) });
  expect(refuse).toThrow(ValueError);
  expect(refuse).toThrow('the context window of small is 1000');
});

it('answers a call that was interrupted, and drops a result that answers nothing', () => {
  const [asked, first] = round('a', ['one', 'two']);
  const stray: ChatMessage = { role: 'tool', callId: 'gone', content: 'stray' };
  const { messages } = fit(8000, { history: [...exchange('Hi', ''), asked!, stray, first!] });
  expect(messages.slice(1, -1)).toEqual([
    { role: 'user', content: 'Hi' },
    asked,
    first,
    { role: 'tool', callId: 'a-1', content: expect.stringContaining('interrupted') },
  ]);
});

describe('any conversation', () => {
  const text = (max: number) =>
    fc
      .tuple(fc.constantFrom('word ', '"\n', '漢', '🙂', '\0'), fc.integer({ min: 1, max }))
      .map(([unit, count]) => `a${unit.repeat(count)}`);
  const anySize = fc.oneof(text(50), text(8000));
  const rounds = fc.array(fc.tuple(fc.array(anySize, { minLength: 1, maxLength: 4 }), anySize), {
    maxLength: 8,
  });
  const requests = fc.record({
    prompt: text(300),
    history: fc
      .array(fc.tuple(anySize, anySize), { maxLength: 8 })
      .map((pairs) => pairs.flatMap((pair) => exchange(...pair))),
    rounds: rounds.map((each) => each.flatMap(([results, note], at) => round(`r${at}`, results, note))),
  });
  const windows = fc.integer({ min: 4000, max: 60_000 });

  it('fits, keeps the prompt and the latest results, pairs calls with results and reports each loss', () => {
    fc.assert(
      fc.property(requests, windows, (request, window) => {
        const { messages, cuts } = fit(window, request);
        expect(bytesOf(messages)).toBeLessThanOrEqual(window * 3);
        expect(messages[0]!.content).toMatch(/^Be brief\./);
        expect(messages.findLast(({ role }) => role === 'user')!.content).toBe(request.prompt);
        expect(messages.every(({ content }) => content.isWellFormed())).toBe(true);

        const asked = messages.flatMap((message) =>
          message.role === 'assistant' ? (message.toolCalls ?? []) : [],
        );
        const answered = (all: ChatMessage[]) =>
          all.flatMap((message) => (message.role === 'tool' ? message.callId : []));
        expect(answered(messages)).toEqual(asked.map(({ id }) => id));
        expect(answered(messages).at(-1)).toBe(answered(request.rounds).at(-1));

        const whole = [...request.history, { role: 'user', content: request.prompt }, ...request.rounds];
        expect(cuts.length === 0).toBe(JSON.stringify(messages.slice(1)) === JSON.stringify(whole));
      }),
      { seed: 31, numRuns: 150 },
    );
  });

  it('is reserved at no less than a token for each byte that is sent', () => {
    const tools = [{ name: 'look', description: 'Looks', inputSchema: {} }];
    fc.assert(
      fc.property(requests, ({ history, rounds }) => {
        const messages = [...history, ...rounds];
        const endpoint = { baseUrl: 'http://gateway' };
        const call: object = {
          endpoint,
          modelId: 'small',
          messages,
          tools,
          params: {},
          hasQuirk: () => false,
        };
        const sent = Buffer.byteLength(JSON.stringify(chatRequest(call as WireCall)));
        expect(inputTokenBound(messages, tools)).toBeGreaterThanOrEqual(sent);
      }),
      { seed: 37, numRuns: 30 },
    );
  });
});
