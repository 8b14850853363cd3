import { didYouMean, splitToolName } from '@forge/domain';
import type { OfferedTool } from '@forge/services';
import { builtInSource, whyUnavailable } from '../built-in';
import type { ToolSource } from '../calls/sender';
import { StepFailure } from '../failures';
import type { Work } from '../work/work';
import { connect } from './servers';

export async function openSource(work: Work, server: string): Promise<ToolSource> {
  return work.plan.pinned.has('mcpServer', server) ? connect(work, server) : builtInSource(work, server);
}

async function toolsOfServer(work: Work, server: string): Promise<OfferedTool[]> {
  return (await openSource(work, server)).listTools();
}

function pick(offered: OfferedTool[], name: string): OfferedTool {
  const tool = offered.find((each) => each.name === name);
  if (tool) return tool;
  const hint = didYouMean(
    name,
    offered.map((each) => each.name),
  );
  throw new StepFailure('tool_error', `There is no tool ${name}${hint || '.'}`);
}

export async function findTool(work: Work, name: string): Promise<OfferedTool> {
  const missing = whyUnavailable(work, name);
  if (missing) throw new StepFailure('tool_error', missing);
  return pick(await toolsOfServer(work, splitToolName(name).server), name);
}

/** The tools of an allow-list, in which `server/*` stands for all that the server has. */
export async function findTools(work: Work, allowed: string[]): Promise<OfferedTool[]> {
  const servers = new Map<string, OfferedTool[]>();
  const found = new Map<string, OfferedTool>();
  for (const name of allowed.filter((each) => !whyUnavailable(work, each))) {
    const { server, tool } = splitToolName(name);
    const offered = servers.get(server) ?? (await toolsOfServer(work, server));
    servers.set(server, offered);
    for (const each of tool === '*' ? offered : [pick(offered, name)]) found.set(each.name, each);
  }
  return [...found.values()];
}
