import type { McpTool } from '@forge/clients';
import { didYouMean, splitToolName } from '@forge/domain';
import { StepFailure } from '../failures';
import type { Work } from '../visit/work';
import { connect } from './servers';

/** A server's tool under its full name, with what the server's definition says about it. */
export interface Tool extends McpTool {
  repeatable: boolean;
  /** Every call of it asks first. */
  asks: boolean;
}

async function toolsOfServer(work: Work, server: string): Promise<Tool[]> {
  const connection = await connect(work, server);
  const options = new Map(Object.entries(connection.definition.tools ?? {}));
  return (await connection.listTools()).map((tool) => {
    const { approval = false, repeatable = tool.readOnly } = options.get(tool.name) ?? {};
    return { ...tool, name: `${server}/${tool.name}`, repeatable, asks: approval };
  });
}

function pick(offered: Tool[], name: string): Tool {
  const tool = offered.find((each) => each.name === name);
  if (tool) return tool;
  const hint = didYouMean(
    name,
    offered.map((each) => each.name),
  );
  throw new StepFailure('tool_error', `There is no tool ${name}${hint || '.'}`);
}

export async function findTool(work: Work, name: string): Promise<Tool> {
  return pick(await toolsOfServer(work, splitToolName(name).server), name);
}

/** The tools of an allow-list, in which `server/*` stands for all that the server has. */
export async function findTools(work: Work, allowed: string[]): Promise<Tool[]> {
  const servers = new Map<string, Tool[]>();
  const found = new Map<string, Tool>();
  for (const name of allowed) {
    const { server, tool } = splitToolName(name);
    const offered = servers.get(server) ?? (await toolsOfServer(work, server));
    servers.set(server, offered);
    for (const each of tool === '*' ? offered : [pick(offered, name)]) found.set(each.name, each);
  }
  return [...found.values()];
}
