import { z } from 'zod';
import { name, names, toolNames, wholeSecret } from '../fields';
import { defineKind } from '../kind';
import { attachments, errorIf, needs, reference, warningIf } from '../parts';
import { hasCredentials, httpUrl } from './connection';
import { stepList } from '../steps';
import { finalSteps, runnable, runnableParts } from './runnable';

const ENGINE_NAMES = ['completions', 'runs'] as const;
export type EngineName = (typeof ENGINE_NAMES)[number];

const agentSchema = z.strictObject({
  kind: z.literal('agent'),
  ...runnable,
  instructions: z.string().optional(),
  agentsMd: z.string().optional().describe('Follows the instructions in the system prompt'),
  tools: toolNames.optional().describe('server/tool or server/*. Default: none'),
  agents: names.optional().describe('Co-agents'),
  skills: names.optional().describe('It sees their descriptions, and loads one when it needs it'),
  knowledge: names.optional().describe('Collections that it searches'),
  engine: z.enum(ENGINE_NAMES).optional().describe('Default: runs with a runtime, else completions'),
  runtime: name.optional().describe('Performs its turns under the Runs engine'),
  connection: z
    .enum(['mcp'])
    .optional()
    .describe('It pulls its work through /mcp, and never inherits the default model'),
  webhookUrl: httpUrl.optional().describe('Where its assignments are posted'),
  webhookSecret: wholeSecret.optional().describe('Signs what is posted to "webhookUrl"'),
  webhookRepeatable: z
    .boolean()
    .optional()
    .describe('Its receiver drops repeats by webhook-id, so a post may be sent again unasked'),
  steps: stepList.optional(),
  finally: finalSteps,
});
export type AgentDefinition = z.infer<typeof agentSchema>;

/** Who owns the agent's loop. It follows from the integration, unless the agent chooses. */
export function engineOf({ engine, runtime }: Pick<AgentDefinition, 'engine' | 'runtime'>): EngineName {
  return engine ?? (runtime === undefined ? 'completions' : 'runs');
}

export const agent = defineKind(agentSchema, (draft) => [
  ...runnableParts(draft),
  ...attachments(draft),
  ...reference(['runtime'], 'runtime', draft.runtime),
  ...errorIf(
    draft.engine === 'runs' && !('runtime' in draft),
    ['engine'],
    'the Runs engine needs a "runtime"',
  ),
  ...errorIf(
    'webhookUrl' in draft && engineOf(draft) === 'runs',
    ['webhookUrl'],
    'a Runs agent gets its work through its runtime, so a webhook would dispatch the same work twice',
  ),
  ...errorIf(
    hasCredentials(draft.webhookUrl),
    ['webhookUrl'],
    'leave credentials out of the address: "webhookSecret" signs each dispatch',
  ),
  ...errorIf(
    draft.limits?.spendUsd !== undefined && engineOf(draft) === 'runs',
    ['limits', 'spendUsd'],
    'a spend cap cannot be enforced on a runtime, which makes its own model calls',
  ),
  ...(['tools', 'agents'] as const).flatMap((field) =>
    warningIf(
      draft[field]?.length && engineOf(draft) === 'runs',
      [field],
      'has no effect under the Runs engine, where the agent has only the tools that its runtime gives it',
    ),
  ),
  ...warningIf(
    draft.params && engineOf(draft) === 'runs',
    ['params'],
    'does not reach a runtime, which makes its own model calls',
  ),
  ...needs(draft, ['webhookSecret', 'webhookRepeatable'], 'webhookUrl'),
  ...reference(['webhookSecret', 'secret'], 'secret', draft.webhookSecret?.secret),
  ...errorIf(
    'memoryKey' in draft && (!('steps' in draft) || draft.steps?.length === 0),
    ['memoryKey'],
    'only workflows and agents with steps have memory',
  ),
]);
