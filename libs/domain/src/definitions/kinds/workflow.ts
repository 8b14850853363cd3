import { z } from 'zod';
import { defineKind } from '../kind';
import { runnable, runnableParts, steps } from './runnable';

const workflowSchema = z.strictObject({
  kind: z.literal('workflow'),
  ...runnable,
  steps: steps.min(1),
});
export type WorkflowDefinition = z.infer<typeof workflowSchema>;

export const workflow = defineKind(workflowSchema, runnableParts);
