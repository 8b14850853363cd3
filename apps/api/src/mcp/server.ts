import { hasRole } from '@forge/domain';
import { type Context, type ForgeTool, toolsFor } from '@forge/services';
import { type CallToolResult, McpServer } from '@modelcontextprotocol/server';
import { formatError } from '../graphql/errors';

const INSTRUCTIONS =
  'Forge tracks issues, and runs agents and workflows. To pick up work: list_issues with mine and status ["todo"], ' +
  'claim_issue, report_progress every few minutes, then complete_issue. People decide approvals; you cannot.';

/** All that a key which is limited to some agents and workflows is offered. */
const FOR_LIMITED_KEYS = [
  'whoami',
  'list_definitions',
  'get_definition',
  'start_run',
  'list_runs',
  'get_run',
  'get_trace',
  'cancel_run',
];
const LIMITED_INSTRUCTIONS =
  'Forge runs agents and workflows. Find them with list_definitions, then start_run, and follow it with get_run.';

/** For one request. It offers only what the key's role can use, and each use case checks that again. */
export function mcpServerFor(ctx: Context): McpServer {
  const { only } = ctx.actor;
  const server = new McpServer(
    { name: 'forge', version: '1' },
    {
      instructions: only ? LIMITED_INSTRUCTIONS : INSTRUCTIONS,
      capabilities: { tools: { listChanged: false } },
    },
  );
  for (const [name, tool] of toolsFor('mcp')) {
    const { description, args: inputSchema, readOnly } = tool;
    if ((!readOnly || tool.prepares) && !hasRole(ctx.actor.role, 'member')) continue;
    if (only && !FOR_LIMITED_KEYS.includes(name)) continue;
    const annotations = { readOnlyHint: readOnly };
    server.registerTool(name, { description, inputSchema, annotations }, (args) => call(ctx, tool, args));
  }
  return server;
}

async function call(ctx: Context, tool: ForgeTool, args: unknown): Promise<CallToolResult> {
  try {
    const result = await tool.run(ctx, args);
    return { content: [{ type: 'text', text: JSON.stringify(result) }], structuredContent: result };
  } catch (error) {
    const { message, extensions } = formatError(error, ctx.log);
    return { isError: true, content: [{ type: 'text', text: `${String(extensions?.code)}: ${message}` }] };
  }
}
