import { isJsonObject, type Json, type JsonObject, toText } from '@forge/domain';
import { z } from 'zod';
import { maybe, text } from './lenient';

const json = maybe(z.custom<Json>());

export const itemSchema = z.object({
  id: z.string(),
  type: z.string(),
  text,
  status: text,
  command: text,
  cwd: text,
  aggregatedOutput: text,
  server: text,
  tool: text,
  query: text,
  changes: maybe(z.array(z.object({ path: z.string(), diff: text }))),
  arguments: json,
  result: json,
  error: maybe(z.object({ message: text })),
});
export type CodexItem = z.infer<typeof itemSchema>;

/** The change to each file, by its path. */
export function changesOf(item: CodexItem | undefined): JsonObject {
  return Object.fromEntries(item?.changes?.map(({ path, diff = '' }) => [path, diff]) ?? []);
}

/** An item of a Codex thread as a tool call, if it is one. */
export function toolOf(item: CodexItem): { name: string; args?: JsonObject; text: string } | undefined {
  const { command = '', cwd = '', query = '', result } = item;
  switch (item.type) {
    case 'commandExecution':
      return { name: 'command', args: { command, cwd }, text: item.aggregatedOutput ?? '' };
    case 'fileChange':
      return { name: 'edit', args: changesOf(item), text: '' };
    case 'webSearch':
      return { name: 'search', args: { query }, text: '' };
    case 'mcpToolCall':
    case 'dynamicToolCall':
    case 'collabAgentToolCall':
      return {
        name: [item.server, item.tool].filter(Boolean).join('/'),
        args: isJsonObject(item.arguments) ? item.arguments : undefined,
        text: item.error?.message ?? (result ? toText(result) : ''),
      };
  }
  return undefined;
}
