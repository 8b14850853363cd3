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
  instructions: z
    .string()
    .optional()
    .describe("The system prompt. It fills in the agent's variables, as `{{NAME}}`"),
  agentsMd: z.string().optional().describe('Follows the instructions in the system prompt'),
  tools: toolNames
    .optional()
    .describe('`server/tool`, `server/*` or a [built-in tool](tools.md). Default: none'),
  agents: names.optional().describe('Co-agents, which it can call like tools'),
  skills: names
    .optional()
    .describe('[Skills](plugins.md#skills). It sees their descriptions, and loads one when it needs it'),
  knowledge: names.optional().describe('[Collections](knowledge.md) that it searches'),
  engine: z
    .enum(ENGINE_NAMES)
    .optional()
    .describe('[Who owns its loop](engines.md). Default: `runs` with a runtime, else `completions`'),
  runtime: name
    .optional()
    .describe('The [runtime](engines.md#runtimes) that performs its turns under the Runs engine'),
  connection: z
    .enum(['mcp'])
    .optional()
    .describe('It pulls its work through `/mcp`, and never inherits the default model'),
  webhookUrl: httpUrl
    .optional()
    .describe('Where [its issues are posted](issues.md#how-the-work-reaches-an-agent)'),
  webhookSecret: wholeSecret.optional().describe('Signs what is posted to `webhookUrl`'),
  webhookRepeatable: z
    .boolean()
    .optional()
    .describe('Its receiver drops repeats by `webhook-id`, so a post may be sent again unasked'),
  steps: stepList.optional().describe("As a workflow's. With none, it answers its input in one step"),
  finally: finalSteps,
});
export type AgentDefinition = z.infer<typeof agentSchema>;

/** Who owns the agent's loop. It follows from the integration, unless the agent chooses. */
export function engineOf({ engine, runtime }: Pick<AgentDefinition, 'engine' | 'runtime'>): EngineName {
  return engine ?? (runtime === undefined ? 'completions' : 'runs');
}

export const agent = defineKind(agentSchema, (unchecked) => [
  ...runnableParts(unchecked),
  ...attachments(unchecked),
  ...reference(['runtime'], 'runtime', unchecked.runtime),
  ...errorIf(
    unchecked.engine === 'runs' && !('runtime' in unchecked),
    ['engine'],
    'the Runs engine needs a "runtime"',
  ),
  ...errorIf(
    'webhookUrl' in unchecked && engineOf(unchecked) === 'runs',
    ['webhookUrl'],
    'a Runs agent gets its work through its runtime, so a webhook would dispatch the same work twice',
  ),
  ...errorIf(
    hasCredentials(unchecked.webhookUrl),
    ['webhookUrl'],
    'leave credentials out of the address: "webhookSecret" signs each dispatch',
  ),
  ...errorIf(
    unchecked.limits?.spendUsd !== undefined && engineOf(unchecked) === 'runs',
    ['limits', 'spendUsd'],
    'a spend cap cannot be enforced on a runtime, which makes its own model calls',
  ),
  ...(['tools', 'agents'] as const).flatMap((field) =>
    warningIf(
      unchecked[field]?.length && engineOf(unchecked) === 'runs',
      [field],
      'has no effect under the Runs engine, where the agent has only the tools that its runtime gives it',
    ),
  ),
  ...warningIf(
    unchecked.params && engineOf(unchecked) === 'runs',
    ['params'],
    'does not reach a runtime, which makes its own model calls',
  ),
  ...needs(unchecked, ['webhookSecret', 'webhookRepeatable'], 'webhookUrl'),
  ...reference(['webhookSecret', 'secret'], 'secret', unchecked.webhookSecret?.secret),
  ...errorIf(
    'memoryKey' in unchecked && (!('steps' in unchecked) || unchecked.steps?.length === 0),
    ['memoryKey'],
    'only workflows and agents with steps have memory',
  ),
]);
