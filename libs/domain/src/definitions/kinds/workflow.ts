import { z } from 'zod';
import { runnable, steps } from './runnable';

export const workflowSchema = z.strictObject({
  kind: z.literal('workflow'),
  ...runnable,
  steps: steps.min(1),
});
export type WorkflowDefinition = z.infer<typeof workflowSchema>;
