import { AGENT_TOOLS, ForgeError } from '@forge/domain';
import { asAgent, type Context, FORGE_TOOLS, type ForgeTool, toolsFor } from '@forge/services';
import { findRunActor, readCaps, readKeyLimit } from '@forge/services/journal';
import { trustOf } from '../calls/connections';
import { copilotContext } from '../copilot/context';
import type { Work } from '../work/work';
import { type BuiltInTool, ToolError } from './tool';

type Name = `forge/${(typeof AGENT_TOOLS)[number]}`;

/** Forge's workspace tools. One that writes asks a person at every call, and is never sent twice unasked. */
export const forgeTools = Object.fromEntries(
  AGENT_TOOLS.map((name) => [`forge/${name}`, asBuiltIn(FORGE_TOOLS[name], contextOf)]),
) as Record<Name, BuiltInTool>;

/** The same, and more of them, for Forge's own chat. There they act as the person, at the person's role. */
export const copilotTools = new Map(
  toolsFor('copilot').map(([name, tool]) => [
    `forge/${name}`,
    asBuiltIn(tool, (work) => copilotContext(work, work.db)),
  ]),
);

function asBuiltIn(tool: ForgeTool, actingIn: (work: Work) => Promise<Context>): BuiltInTool {
  const { description, args, readOnly } = tool;
  return {
    description,
    args,
    readOnly,
    asks: !readOnly,
    async run(parsed, work) {
      try {
        return { text: '', structured: await tool.run(await actingIn(work), parsed) };
      } catch (error) {
        throw error instanceof ForgeError ? new ToolError(error.message) : error;
      }
    },
  };
}

/** The run's actor as they stand now, and at most a member: an agent that an admin runs is no admin. */
async function contextOf(work: Work): Promise<Context> {
  const { activity, plan, step, db } = work;
  const { run, pinned, definition } = plan;
  const person = await findRunActor(db, run, 'member');
  if (!person) throw new ToolError('The person that this run acts for has left the workspace.');
  const performer = pinned.agentOf(definition, step);
  const agent = {
    id: performer?.definitionId ?? run.definitionId,
    name: (performer?.document ?? definition).name,
  };
  const within = {
    rootId: run.rootId,
    trusted: (await trustOf(work)).trusted,
    capped: (await activity.transact((tx) => readCaps(tx, run))).length > 0,
  };
  const inPublic = run.privateTo !== person.userId;
  // The key may be a leaver's that was kept, which must not read the account's other conversations through a tool.
  const inheritedFrom = person.isServiceAccount && !inPublic ? person.behindIds?.[0] : undefined;
  // What a limited key cannot read, it cannot have a tool read for it either.
  const only = await readKeyLimit(db, run);
  return {
    ...activity.platform,
    actor: { ...asAgent(person, agent), within, inPublic, inheritedFrom, only },
  };
}
