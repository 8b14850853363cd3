import { McpFailure, type McpResult, type McpTarget } from '@forge/clients';
import { type JsonObject, LIMITS, type McpServerDefinition, redactorOf } from '@forge/domain';
import { filledIn, resolveSecrets, secretNamesIn, type Trust } from '@forge/services';
import { requireAllowed } from '../calls/connections';
import type { Answer, ToolSource } from '../calls/sender';
import { StepFailure } from '../failures';
import type { RunActivity } from '../harness';
import type { Work } from '../work/work';

export async function connect(work: Work, name: string): Promise<ToolSource> {
  const server = work.plan.pinned.get('mcpServer', name);
  const trust = await requireAllowed(work, server, 'MCP server');
  return openServer(work.activity, work.plan.run.workspaceId, server.document, trust);
}

export async function openServer(
  { platform, mcp, signal }: Pick<RunActivity, 'platform' | 'mcp' | 'signal'>,
  workspaceId: string,
  definition: McpServerDefinition,
  trust: Trust,
): Promise<ToolSource> {
  const { name } = definition;
  const names = secretNamesIn({ ...definition.headers, ...definition.env });
  const to = definition.url ? new URL(definition.url) : undefined;
  const secrets = await resolveSecrets(platform, workspaceId, names, { ...trust, to });
  const target = targetOf(definition, secrets);
  const redact = redactorOf(secrets.values());
  const poolKey = `${workspaceId}/${name}`;

  return {
    senderOf: (tool, args) => ({
      redact,
      silence: 'tool_error',
      async send({ signal, extraMs }) {
        const call = { name: tool, args, signal, timeoutMs: LIMITS.toolCallMs + extraMs, overdueMs: extraMs };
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
  return url
    ? { url, headers: filledIn(headers, secrets) }
    : { command, args, env: filledIn(env, secrets), cwd };
}
