import { isDeepStrictEqual } from 'node:util';
import { type Block, isJsonObject, type JsonObject } from '@forge/domain';
import { z } from 'zod';
import { type CodexItem, toolOf } from './codex-items';
import { maybe, text } from './lenient';

const object = maybe(z.custom<JsonObject>(isJsonObject));

const elicitationSchema = z.object({
  serverName: z.string(),
  message: text,
  url: text,
  requestedSchema: object,
  _meta: maybe(z.object({ codex_approval_kind: text, tool_params: object })),
});

/** Codex asks in this way before it calls an MCP tool, and also passes on the MCP server's own questions. */
export function blockOf(params: unknown, openItems: CodexItem[]): Omit<Block, 'id'> {
  const { serverName, message, url, requestedSchema, _meta: meta } = elicitationSchema.parse(params);
  const reason = [message, url].filter(Boolean).join('\n');
  if (meta?.codex_approval_kind !== 'mcp_tool_call') {
    const hasFields = Object.keys(requestedSchema?.properties ?? {}).length > 0;
    return { action: 'answer', subject: serverName, reason, form: hasFields ? requestedSchema : undefined };
  }
  // The request names its tool only within its message.
  const args = meta.tool_params ?? {};
  const [item, ...others] = openItems.filter(
    (each) => each.server === serverName && isDeepStrictEqual(each.arguments ?? {}, args),
  );
  const tool = item && others.every(({ tool }) => tool === item.tool) ? toolOf(item)?.name : undefined;
  return { action: 'tool', subject: tool ?? `a tool of ${serverName}`, reason, args };
}
