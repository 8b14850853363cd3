import { z } from 'zod';

export const REASONING_EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;

export const modelParams = z
  .strictObject({
    temperature: z.number().min(0).max(2).optional(),
    topP: z.number().min(0).max(1).optional(),
    reasoningEffort: z.enum(REASONING_EFFORTS).optional(),
  })
  .describe("How the model answers. A step's values win over its agent's, and those over the model's");
export type ModelParams = z.infer<typeof modelParams>;
