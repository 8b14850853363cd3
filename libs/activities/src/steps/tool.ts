import { isDeepStrictEqual } from 'node:util';
import type { JsonObject, StepOf } from '@forge/domain';
import { fillObject } from '../calls/arguments';
import { gateOf } from '../calls/gate';
import { performOwnCall } from '../calls/own-call';
import { findTool } from '../calls/tools';
import type { StepHandler } from './handler';

export const toolStep: StepHandler<StepOf<'tool'>, { tool: string; args: JsonObject }> = {
  prepare: (step, scope) => ({ tool: step.tool, args: fillObject(step.args, scope) }),

  argsSchema: async (work, step) => (await findTool(work, step.tool)).inputSchema,

  perform: (work, step, input, granted) =>
    performOwnCall(work, async (failed) => {
      const tool = await findTool(work, step.tool);
      const args = failed?.request.args ?? granted?.approval.args ?? input.args;
      const edited = !isDeepStrictEqual(args, input.args);
      const needs = gateOf(work, { ...tool, again: failed !== undefined }, granted);
      return {
        ...needs,
        kind: 'tool',
        name: step.tool,
        repeatable: tool.repeatable,
        request: {
          args,
          ...(edited && { edited, firstArgs: input.args }),
          argsSchema: needs.gate === 'none' ? undefined : tool.inputSchema,
        },
      };
    }),
};
