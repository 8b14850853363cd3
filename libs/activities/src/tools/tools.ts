import { didYouMean, splitToolName } from '@forge/domain';
import type { OfferedTool } from '@forge/services';
import { whyUnavailable } from '../built-in';
import { StepFailure } from '../failures';
import type { Work } from '../work/work';
import { openSource } from './sources';

/** At least those that `names` has of this source. */
async function toolsOfSource(work: Work, server: string, names: string[]): Promise<OfferedTool[]> {
  const wanted = names.map(splitToolName).flatMap((name) => (name.server === server ? name.tool : []));
  return (await openSource(work, server)).listTools(wanted.includes('*') ? undefined : wanted);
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
  // Not even its server is asked about it.
  if (work.plan.policy.follows)
    return { name, description: '', inputSchema: {}, readOnly: false, repeatable: false, asks: false };
  const missing = whyUnavailable(work, name);
  if (missing) throw new StepFailure('tool_error', missing);
  return pick(await toolsOfSource(work, splitToolName(name).server, [name]), name);
}

/** The tools of an allow-list, in which `server/*` stands for all that the server has. */
export async function findTools(work: Work, allowed: string[]): Promise<OfferedTool[]> {
  const servers = new Map<string, OfferedTool[]>();
  const found = new Map<string, OfferedTool>();
  for (const name of allowed.filter((each) => !whyUnavailable(work, each))) {
    const { server, tool } = splitToolName(name);
    const offered = servers.get(server) ?? (await toolsOfSource(work, server, allowed));
    servers.set(server, offered);
    for (const each of tool === '*' ? offered : [pick(offered, name)]) found.set(each.name, each);
  }
  return [...found.values()];
}
