import { usageOf } from './acp-usage';

const parts = { cachedReadTokens: 800, cachedWriteTokens: 100, thoughtTokens: 30 };

it.each([
  ['both apart', { inputTokens: 100, outputTokens: 20, totalTokens: 1050 }],
  ['both apart, with no total', { inputTokens: 100, outputTokens: 20 }],
  ['the cached ones apart', { inputTokens: 100, outputTokens: 50, totalTokens: 1050 }],
  ['the thoughts apart', { inputTokens: 1000, outputTokens: 20, totalTokens: 1050 }],
  ['neither apart', { inputTokens: 1000, outputTokens: 50, totalTokens: 1050 }],
])('counts each token once when an agent gives %s', (_how, counts) => {
  expect(usageOf({ usage: { ...parts, ...counts } })).toEqual({ input: 1000, output: 50 });
});

it('takes what is missing or null as none', () => {
  expect(usageOf({ usage: null })).toBeUndefined();
  const usage = { inputTokens: 7, outputTokens: 3, totalTokens: 10, cachedReadTokens: null };
  expect(usageOf({ usage })).toEqual({ input: 7, output: 3 });
});
