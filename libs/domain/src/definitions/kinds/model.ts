import { z } from 'zod';
import { header } from '../fields';
import { defineKind } from '../kind';
import { errorIf } from '../parts';

export const PROVIDERS = ['openai', 'anthropic', 'gateway'] as const;
export type Provider = (typeof PROVIDERS)[number];

const modelSchema = z.strictObject({
  kind: z.literal('model'),
  ...header,
  provider: z.enum(PROVIDERS),
  id: z.string().min(1).max(200).describe('What the provider calls it'),
  type: z.enum(['chat', 'embedding']).optional(),
  price: z
    .strictObject({ input: z.number().min(0), output: z.number().min(0) })
    .optional()
    .describe('USD per million tokens'),
  toolCalling: z.boolean().optional(),
  contextWindow: z.int().min(1).optional(),
  maxOutputTokens: z.int().min(1).optional(),
});
export type ModelDefinition = z.infer<typeof modelSchema>;

export const model = defineKind(modelSchema, ({ contextWindow = Infinity, maxOutputTokens = 0 }) =>
  errorIf(maxOutputTokens > contextWindow, ['maxOutputTokens'], 'cannot be more than "contextWindow"'),
);
