import { z } from 'zod';

export const REASONING_EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;

export const modelParams = z
  .strictObject({
    temperature: z.number().min(0).max(2).optional().describe('Higher values give more varied replies'),
    topP: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe('The share of the likeliest tokens that it chooses from'),
    reasoningEffort: z
      .enum(REASONING_EFFORTS)
      .optional()
      .describe("On Anthropic's API it turns on adaptive thinking, with `minimal` as `low`"),
  })
  .describe(
    "[How the model answers](models.md#parameters). A step's values win over its agent's, and those over the model's",
  );
export type ModelParams = z.infer<typeof modelParams>;
