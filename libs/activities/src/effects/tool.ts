import { isDeepStrictEqual } from 'node:util';
import {
  type Effect,
  fitNumerals,
  headersOutput,
  type JsonObject,
  optionsOf,
  splitToolName,
  type StepOf,
  KNOWLEDGE_TOOL,
  SKILL_TOOL,
} from '@forge/domain';
import { attachedSender } from '../built-in';
import { searchesAsBefore } from '../built-in/knowledge';
import { fillObject } from '../calls/arguments';
import type { EffectHandler } from '../calls/effect-handler';
import { gateOf } from '../calls/gate';
import { performOwnCall } from '../calls/own-call';
import { openSource } from '../tools/sources';
import { findTool } from '../tools/tools';
import type { StepHandler } from '../work/step-handler';

export const toolStep: StepHandler<StepOf<'tool'>, { tool: string; args: JsonObject }> = {
  prepare: (step, scope) => ({ tool: step.tool, args: fillObject(step.args, scope) }),

  argsSchema: async (work, step) => (await findTool(work, step.tool)).inputSchema,

  perform: (work, step, input, granted) =>
    performOwnCall(work, async (failed) => {
      const tool = await findTool(work, step.tool);
      const fit = (given: JsonObject): JsonObject => fitNumerals(given, tool.inputSchema);
      const args = fit(
        (failed?.request as Effect<'tool'> | undefined)?.args ?? granted?.approval?.args ?? input.args,
      );
      const edited = !isDeepStrictEqual(args, fit(input.args));
      const needs = gateOf(work, { ...tool, again: failed !== undefined }, granted);
      return {
        ...needs,
        kind: 'tool',
        name: step.tool,
        repeatable: tool.repeatable,
        request: {
          type: 'tool',
          args,
          ...(edited && { edited, firstArgs: input.args }),
          argsSchema: needs.gate === 'none' ? undefined : tool.inputSchema,
        },
      };
    }),
};

/** The groups of built-in tools that send nothing outside Forge. */
const INSIDE = ['files', 'chart', 'forge'];

export const toolEffect: EffectHandler<'tool'> = {
  async open(work, call, { args }) {
    const { server, tool } = splitToolName(call.name);
    const source = await openSource(work, server);
    await source.listTools([tool]);
    return source.senderOf(tool, args, call);
  },
  staysInside({ plan }, { name }) {
    const { server } = splitToolName(name);
    return INSIDE.includes(server) && !plan.pinned.toolSource(server);
  },
  stubbed(stub, _effect, { plan }, { name }) {
    const { server, tool } = splitToolName(name);
    const source = plan.pinned.toolSource(server)?.document;
    if (source?.kind !== 'api') return stub ?? {};
    return { status: 200, body: stub ?? {}, ...headersOutput(optionsOf(source, { id: tool })) };
  },
};

export const attachedToolEffect: EffectHandler<'attachedTool'> = {
  open: (work, { name }, { args }) => attachedSender(work, name, args),
  staysInside: () => true,
  isMadeAnew: (work, { name }, recorded) =>
    name === SKILL_TOOL || (name === KNOWLEDGE_TOOL && !searchesAsBefore(work, recorded)),
};
