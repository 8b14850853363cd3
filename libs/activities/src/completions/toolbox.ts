import { type ToolRequest, type ToolSpec, wireNames } from '@forge/clients';
import {
  approvalOf,
  firstLine,
  type Gate,
  isCopilotRun,
  type JsonObject,
  LIMITS,
  type Runnable,
  variableType,
} from '@forge/domain';
import type { OfferedTool } from '@forge/services';
import type { NewCall } from '@forge/services/journal';
import { attachedTools } from '../built-in';
import type { CallSpec } from '../calls/own-call';
import { unlessDry } from '../calls/stubs';
import { findTools } from '../calls/tools';
import { attachedServerTools, copilotEntries } from '../copilot/toolbox';
import { failureOf } from '../failures';
import type { Work } from '../visit/work';
import { modelOf } from './models';

type Planned = CallSpec & Pick<NewCall, 'status' | 'error'>;

/** What a step offers the model, under the names that the model sees. */
export interface Toolbox {
  specs: ToolSpec[];
  /** Anything that was not offered becomes a failed call, which the model is told of. */
  plan(request: ToolRequest, index: number): Planned;
}

export interface Entry {
  spec: ToolSpec;
  call(args: JsonObject): CallSpec;
}

export const NO_TOOLS = toolboxOf([]);

export async function openToolbox(work: Work): Promise<Toolbox> {
  const { run, pinned, definition } = work.plan;
  const isForge = isCopilotRun(run);
  const unlessReadOnly =
    isForge || approvalOf(work.step)?.eachCall ? 'ask' : run.eachCall ? 'callers' : 'none';

  const tools = await (isForge ? attachedServerTools : findTools)(
    work,
    pinned.toolsOf(definition, work.step),
  );
  const coAgents = pinned
    .coAgentsOf(definition, work.step)
    .map((name) => pinned.get('runnable', name).document);
  const attached = modelOf(work).spec.toolCalling ? attachedTools(work) : [];
  return toolboxOf([
    ...(isForge ? copilotEntries(work) : []),
    ...tools.map((tool) => toolEntry(work, tool, unlessReadOnly)),
    ...coAgents.map(coAgentEntry),
    ...attached.map(attachedEntry),
  ]);
}

function toolboxOf(entries: Entry[]): Toolbox {
  const names = wireNames(entries.map(({ spec }) => spec.name));
  const byName = new Map(entries.map((entry, index) => [names[index] ?? entry.spec.name, entry]));
  return {
    specs: [...byName].map(([name, { spec }]) => ({ ...spec, name })),
    plan({ name, args, argsError }, index) {
      const entry = byName.get(name);
      const refuse = (message: string): Planned => ({
        ...{ kind: 'tool', name: entry?.spec.name ?? firstLine(name), repeatable: true, gate: 'none' },
        ...{ request: { args }, status: 'failed', error: failureOf('not_allowed', message) },
      });
      if (!entry) return refuse(`There is no tool named ${firstLine(name)} that you may call.`);
      if (argsError) return refuse(`The call was not made. ${argsError}`);
      if (index >= LIMITS.toolCallsPerTurn) {
        return refuse(`The call was not made: ask for at most ${LIMITS.toolCallsPerTurn} at a time.`);
      }
      return { ...entry.call(args), status: 'ready' };
    },
  };
}

function toolEntry(
  work: Work,
  { name, description, inputSchema, repeatable, readOnly, asks }: OfferedTool,
  unlessReadOnly: Gate,
): Entry {
  const gate = unlessDry(work, asks ? 'ask' : readOnly ? 'none' : unlessReadOnly, { name, readOnly });
  return {
    spec: { name, description, inputSchema },
    call: (args) => ({
      ...{ kind: 'tool', name, repeatable, gate },
      request: { args, argsSchema: gate === 'none' ? undefined : inputSchema },
    }),
  };
}

function attachedEntry({ name, description, inputSchema }: OfferedTool): Entry {
  return {
    spec: { name, description, inputSchema },
    call: (args) => ({
      kind: 'tool',
      name,
      repeatable: true,
      gate: 'none',
      request: { args, attached: true },
    }),
  };
}

function coAgentEntry({ name, kind, description, variables = {} }: Runnable): Entry {
  const fields = Object.entries(variables).map(([field, variable]): [string, JsonObject] => {
    const type = variableType(variable);
    return [
      field,
      { ...(type && type !== 'json' ? { type } : {}), description: variable.description ?? field },
    ];
  });
  const required = Object.keys(variables).filter((field) => variables[field]?.default === undefined);
  const input = { type: 'string', description: 'The task, with all that it needs: it sees nothing else.' };
  return {
    spec: {
      name: `agent/${name}`,
      description: description ?? `Hands a task to the ${kind} ${name}, and returns its answer.`,
      inputSchema: {
        type: 'object',
        properties: { input, ...Object.fromEntries(fields) },
        required: ['input', ...required],
      },
    },
    call: ({ input: task, ...vars }) => ({
      ...{ kind: 'run', name, repeatable: false, gate: 'none' },
      request: { args: vars, input: task ?? '' },
    }),
  };
}
