import { approvalOf, type Gate, type JsonObject, type StepOf } from '@forge/domain';
import { fillObject } from '../calls/arguments';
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
      const gated = approvalOf(step) !== undefined;
      // The step's approval covers one send, and never stands in for the tool's own question.
      const covers = gated && !failed && !tool.asks;
      const asks = gated || tool.asks || (work.plan.run.eachCall !== null && !tool.readOnly);
      const gate: Gate = covers && work.isItem ? 'covered' : asks ? 'ask' : 'none';
      return {
        kind: 'tool',
        name: step.tool,
        repeatable: tool.repeatable,
        gate,
        approvalId: covers ? granted?.approval.id : undefined,
        request: { args, argsSchema: gate === 'none' ? undefined : tool.inputSchema },
      };
    }),
};
