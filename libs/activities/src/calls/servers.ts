import { McpFailure, type McpResult, type McpTarget } from '@forge/clients';
import { type JsonObject, LIMITS, type McpServerDefinition, redactorOf } from '@forge/domain';
import { readServerAccess, resolveSecrets } from '@forge/services';
import { StepFailure } from '../failures';
import type { RunScope } from '../harness';
import type { Work } from '../visit/work';
import type { Answer, ToolSource } from './sender';

type Settings = McpServerDefinition['env'];

/** Checks, as things stand now, that the step may use the server, and resolves its secrets for this use. */
export async function connect(work: Work, name: string): Promise<ToolSource> {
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

  return openServer(work.scope, run.workspaceId, definition, trusted);
}

export async function openServer(
  { platform, mcp, signal }: Pick<RunScope, 'platform' | 'mcp' | 'signal'>,
  workspaceId: string,
  definition: McpServerDefinition,
  trusted: boolean,
): Promise<ToolSource> {
  const { name } = definition;
  const values = Object.values({ ...definition.headers, ...definition.env });
  const names = values.flatMap((value) => (typeof value === 'string' ? [] : value.secret));
  const host = definition.url ? new URL(definition.url).host : undefined;
  const secrets = await resolveSecrets(platform, workspaceId, names, { trusted, host });
  const target = targetOf(definition, secrets);
  const redact = redactorOf(secrets.values());
  const poolKey = `${workspaceId}/${name}`;

  return {
    senderOf: (tool) => ({
      redact,
      silence: 'tool_error',
      async send({ args, signal, extraMs }) {
        const call = { name: tool, args, signal, timeoutMs: LIMITS.toolCallMs + extraMs };
        return answerOf(tool, await mcp.callTool(poolKey, target, call));
      },
    }),
    async listTools() {
      try {
        const tools = await mcp.listTools(poolKey, target, signal);
        const options = new Map(Object.entries(definition.tools ?? {}));
        return tools.map((tool) => ({
          ...tool,
          name: `${name}/${tool.name}`,
          asks: options.get(tool.name)?.approval ?? false,
          repeatable: options.get(tool.name)?.repeatable ?? tool.readOnly,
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

function answerOf(tool: string, { isError, text, structured, media }: McpResult): Answer {
  if (isError) return { failure: { code: 'tool_error', message: text || 'The tool failed.' } };
  const files = media.map(({ name, mimeType, base64 }) => ({
    name: name || tool,
    mediaType: mimeType,
    content: Buffer.from(base64, 'base64'),
  }));
  return { text, structured, files };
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
