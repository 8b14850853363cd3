import { z } from 'zod';
import { names, toolNames } from '../fields';
import { defineKind } from '../kind';
import { errorIf, toolsAndCoAgents } from '../parts';
import { runnable, runnableParts, steps } from './runnable';

export const agentSchema = z.strictObject({
  kind: z.literal('agent'),
  ...runnable,
  instructions: z.string().optional(),
  agentsMd: z.string().optional().describe('Follows the instructions in the system prompt'),
  tools: toolNames.optional().describe('server/tool or server/*. Default: none'),
  agents: names.optional().describe('Co-agents'),
  engine: z.enum(['completions']).optional(),
  steps: steps.optional(),
});
export type AgentDefinition = z.infer<typeof agentSchema>;

export const agent = defineKind(agentSchema, (draft) => [
  ...runnableParts(draft),
  ...toolsAndCoAgents(draft),
  ...errorIf(
    'memoryKey' in draft && (!('steps' in draft) || draft.steps?.length === 0),
    ['memoryKey'],
    'only workflows and agents with steps have memory',
  ),
]);
