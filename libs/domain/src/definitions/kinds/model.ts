import { z } from 'zod';
import { LIMITS } from '../../limits';
import { header, name } from '../fields';
import { defineKind } from '../kind';
import { modelParams } from '../model-params';
import { errorIf, reference } from '../parts';
import { orSingle } from '../shorthand';
import { isSettingsProvider } from './provider';

const rate = z.number().min(0);
const rates = {
  input: rate.describe('The price of the prompt'),
  cachedInput: rate
    .optional()
    .describe('The price of input that the provider read from its cache. Default: as `input`'),
  cacheWrite: rate
    .optional()
    .describe(
      "The price of input that it wrote to its cache. Default: as `input`, and 1.25 times that on Anthropic's API",
    ),
  output: rate.describe('The price of the reply, with its reasoning'),
};
const tier = z.strictObject({
  above: z.int().min(1).describe('A call with more input tokens than this pays this tier for the whole call'),
  ...rates,
});

const modelSchema = z.strictObject({
  kind: z.literal('model'),
  ...header,
  provider: name.describe("A provider's name, or `openai`, `anthropic` or `gateway` from the settings"),
  id: z.string().min(1).max(200).describe('What the provider calls it'),
  type: z
    .enum(['chat', 'embedding'])
    .optional()
    .describe('Default: `chat`. It cannot change while anything uses the model'),
  price: z
    .strictObject({
      ...rates,
      tiers: z.array(tier).max(10).optional().describe('Other prices for long prompts'),
    })
    .optional()
    .describe('[USD per million tokens](models.md#prices). A spend cap needs one'),
  toolCalling: z.boolean().optional().describe('`false` for a model that cannot call tools'),
  takes: orSingle(z.array(z.enum(['images', 'pdfs'])))
    .optional()
    .describe(
      '[The attachments that it takes as they are](files.md#showing-them-to-a-model). Default: images, and at OpenAI and Anthropic PDFs too',
    ),
  imageTokens: z
    .int()
    .min(1)
    .optional()
    .describe('The most that one image, or the picture of a page, is billed as. A spend cap reserves this'),
  contextWindow: z
    .int()
    .min(1)
    .optional()
    .describe(
      'In tokens. Tool results and history are cut to fit it, or to about 100,000 tokens if it is unknown. A prompt is never cut',
    ),
  maxOutputTokens: z.int().min(1).optional().describe('The longest reply to ask for'),
  params: modelParams.optional(),
  fallback: orSingle(z.array(name).max(LIMITS.fallbackModels))
    .optional()
    .describe(
      'Models that are tried in order [while this one is down or throttled](models.md#outages-fallbacks-and-limits)',
    ),
  limits: z
    .strictObject({
      concurrency: z.int().min(1).max(10_000).optional().describe('Calls under way at once'),
      requestsPerMinute: z.int().min(1).max(100_000).optional().describe('Calls begun in a minute'),
    })
    .optional()
    .describe('They hold across all workers. Other calls wait'),
});
export type ModelDefinition = z.infer<typeof modelSchema>;

export const model = defineKind(modelSchema, (unchecked) => {
  const { contextWindow = Infinity, maxOutputTokens = 0, provider, fallback = [] } = unchecked;
  const embeds = unchecked.type === 'embedding';
  return [
    ...errorIf(maxOutputTokens > contextWindow, ['maxOutputTokens'], 'cannot be more than "contextWindow"'),
    ...(isSettingsProvider(provider) ? [] : reference(['provider'], 'provider', provider)),
    ...errorIf(embeds && 'params' in unchecked, ['params'], 'an embedding model takes no "params"'),
    ...errorIf(
      embeds && fallback.length > 0,
      ['fallback'],
      "an embedding model has no fallback, since two models' vectors cannot be compared",
    ),
    ...fallback.flatMap((spare, index) => [
      ...reference(['fallback', index], 'model', spare, { to: 'chat' }),
      ...errorIf(
        spare && spare === unchecked.name,
        ['fallback', index],
        'a model cannot be its own fallback',
      ),
    ]),
  ];
});
