import { z } from 'zod';
import { name, toolName } from '../fields';
import { runnable, steps } from './runnable';

export const agentSchema = z.strictObject({
  kind: z.literal('agent'),
  ...runnable,
  instructions: z.string().optional(),
  agentsMd: z.string().optional().describe('Follows the instructions in the system prompt'),
  tools: z.array(toolName).optional().describe('server/tool or server/*. Default: none'),
  agents: z.array(name).optional().describe('Co-agents'),
  engine: z.enum(['completions']).optional(),
  steps: steps.optional(),
});
export type AgentDefinition = z.infer<typeof agentSchema>;
