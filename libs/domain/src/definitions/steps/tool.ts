import { z } from 'zod';
import { stringOf } from '../../values/json';
import { jsonObject, toolName } from '../fields';
import { errorIf, serverOfTool, templates, withoutSecrets } from '../parts';
import { common, heading } from './common';
import { defineStep } from './kind';

export const tool = defineStep({
  schema: z.strictObject({
    ...heading,
    tool: toolName.describe(
      'Calls `server/tool`. The output is its structured content, else its text, parsed if it is JSON ([numbers](definitions.md#numbers))',
    ),
    args: jsonObject.optional().describe("The tool's arguments"),
    ...common,
  }),
  parts: (step) => [
    ...serverOfTool(['tool'], step.tool, step.args),
    ...errorIf(step.tool?.endsWith('/*'), ['tool'], 'a step calls one tool: name it in place of "*"'),
    ...errorIf(step.tool?.includes('{{'), ['tool'], "a tool's name cannot hold a placeholder"),
    ...templates(['args'], step.args),
    ...withoutSecrets(['args'], step.args, 'give it to the MCP server or the API, in its "headers" or "env"'),
  ],
  sends: true,
  summary: (step) => stringOf(step.tool),
  guide:
    '`tool` with `args`, when the call is known in advance. An operation of an API takes its parameters by name and `body`, and gives `{status, body}`.',
  target: (step) => step.tool,
});
