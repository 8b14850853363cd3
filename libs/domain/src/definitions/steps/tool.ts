import { z } from 'zod';
import { jsonObject, toolName } from '../fields';
import { defineKind } from '../kind';
import { errorIf, serverOfTool, templates, withoutSecrets } from '../parts';
import { common, heading } from './common';

export const tool = defineKind(
  z.strictObject({ ...heading, tool: toolName, args: jsonObject.optional(), ...common }),
  (step) => [
    ...serverOfTool(['tool'], step.tool),
    ...errorIf(step.tool?.endsWith('/*'), ['tool'], 'a step calls one tool: name it in place of "*"'),
    ...errorIf(step.tool?.includes('{{'), ['tool'], "a tool's name cannot hold a placeholder"),
    ...templates(['args'], step.args),
    ...withoutSecrets(['args'], step.args, 'give it to the MCP server, in its "headers" or "env"'),
  ],
);
