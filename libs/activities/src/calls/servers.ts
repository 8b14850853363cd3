import { McpFailure, type McpPool, type McpResult, type McpTarget, type McpTool } from '@forge/clients';
import { type JsonObject, type McpServerDefinition, type Redactor, redactorOf } from '@forge/domain';
import { readServerAccess, resolveSecrets } from '@forge/services';
import { StepFailure } from '../failures';
import type { Work } from '../visit/work';

type Settings = McpServerDefinition['env'];

export interface Connection {
  definition: McpServerDefinition;
  redact: Redactor;
  listTools(): Promise<McpTool[]>;
  callTool(call: Parameters<McpPool['callTool']>[2]): Promise<McpResult>;
}

/** Checks, as things stand now, that the step may use the server, and resolves its secrets for this use. */
export async function connect(work: Work, name: string): Promise<Connection> {
  const { platform, mcp, signal } = work.scope;
  const { run, pinned, definition: owner } = work.plan;
  const server = pinned.get('mcpServer', name);
  const definition = server.document;

  const agent = pinned.agentOf(owner, work.step);
  const access = await readServerAccess(work.db, run, server, agent);
  if (!access) throw new StepFailure('not_allowed', `The MCP server ${name} has been deleted.`);
  const trusted = work.trusted && access.stillTrusted;
  if (!trusted && !(definition.allowUntrusted && access.allowsUntrusted)) {
    throw new StepFailure(
      'not_allowed',
      `The MCP server ${name} is not allowed in untrusted runs, and this one is untrusted. An admin can ` +
        `review and trust ${owner.name} and what calls it, or the operator can set allowUntrusted on the server.`,
    );
  }

  const values = Object.values({ ...definition.headers, ...definition.env });
  const names = values.flatMap((value) => (typeof value === 'string' ? [] : value.secret));
  const host = definition.url ? new URL(definition.url).host : undefined;
  const secrets = await resolveSecrets(platform, run.workspaceId, names, { trusted, host });
  const target = targetOf(definition, secrets);
  const redact = redactorOf(secrets.values());
  const poolKey = `${run.workspaceId}/${name}`;

  return {
    definition,
    redact,
    callTool: (call) => mcp.callTool(poolKey, target, call),
    async listTools() {
      try {
        const tools = await mcp.listTools(poolKey, target, signal);
        return tools.map((tool) => ({
          ...tool,
          description: redact.text(tool.description),
          inputSchema: redact.value(tool.inputSchema) as JsonObject,
        }));
      } catch (error) {
        if (!(error instanceof McpFailure)) throw error;
        throw new StepFailure(
          'tool_error',
          `The MCP server ${name}: ${redact.text(error.message)}`,
          'passing',
        );
      }
    },
  };
}

function targetOf(
  { url, headers, command = '', args = [], env, cwd }: McpServerDefinition,
  secrets: Map<string, string>,
): McpTarget {
  const resolve = (settings: Settings): Record<string, string> =>
    Object.fromEntries(
      Object.entries(settings ?? {}).map(([key, value]) => [
        key,
        typeof value === 'string' ? value : `${value.prefix ?? ''}${secrets.get(value.secret) ?? ''}`,
      ]),
    );
  return url ? { url, headers: resolve(headers) } : { command, args, env: resolve(env), cwd };
}
