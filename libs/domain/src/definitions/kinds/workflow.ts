import { z } from 'zod';
import { defineKind } from '../kind';
import { stepList } from '../steps';
import { finalSteps, runnable, runnableParts } from './runnable';

const workflowSchema = z.strictObject({
  kind: z.literal('workflow'),
  ...runnable,
  steps: stepList.min(1),
  finally: finalSteps,
});
export type WorkflowDefinition = z.infer<typeof workflowSchema>;

export const workflow = defineKind(workflowSchema, runnableParts);
