import { z } from 'zod';
import { defineKind } from '../kind';
import { stepList } from '../steps';
import { finalSteps, runnable, runnableParts } from './runnable';

const workflowSchema = z.strictObject({
  kind: z.literal('workflow'),
  ...runnable,
  steps: stepList.min(1).describe("They run in order. A run's output is that of its last finished step"),
  finally: finalSteps,
});
export type WorkflowDefinition = z.infer<typeof workflowSchema>;

export const workflow = defineKind(workflowSchema, runnableParts);
