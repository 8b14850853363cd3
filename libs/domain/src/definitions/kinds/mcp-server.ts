import { z } from 'zod';
import { header, headerName, RESERVED_NAME, secretRef, word } from '../fields';
import { defineKind } from '../kind';
import { type Draft, errorIf, needs, type Part, reference } from '../parts';

const setting = z.union([word, secretRef]);
const variableName = z.string().regex(/^[^=\s]+$/, 'this is not a valid name for an environment variable');

export const mcpServerSchema = z.strictObject({
  kind: z.literal('mcpServer'),
  ...header,
  url: z.url({ protocol: /^https?$/, error: 'write an http or https address' }).optional(),
  headers: z.record(headerName, setting).optional(),
  command: z.string().min(1).optional(),
  args: z.array(word).optional(),
  env: z.record(variableName, setting).optional(),
  cwd: z.string().optional(),
  allowUntrusted: z.boolean().optional().describe('Default: false'),
  tools: z
    .record(
      z.string(),
      z.strictObject({
        approval: z.boolean().optional().describe('Every call asks first, whoever makes it'),
        repeatable: z.boolean().optional().describe('Default: whether the server says that it is read-only'),
      }),
    )
    .optional(),
});
export type McpServerDefinition = z.infer<typeof mcpServerSchema>;

function secrets(server: Draft<McpServerDefinition>, field: 'headers' | 'env'): Part[] {
  return Object.entries(server[field] ?? {}).flatMap(([key, value]) =>
    typeof value === 'object' ? reference([field, key, 'secret'], 'secret', value.secret) : [],
  );
}

export const mcpServer = defineKind(mcpServerSchema, (server) => [
  ...errorIf(
    server.name?.toLowerCase() === RESERVED_NAME,
    ['name'],
    `the name "${RESERVED_NAME}" is reserved`,
  ),
  ...errorIf(!('url' in server) && !('command' in server), [], 'an MCP server needs "url" or "command"'),
  ...errorIf('url' in server && 'command' in server, ['command'], 'give "url" or "command", not both'),
  ...errorIf(
    /^https?:\/\/[^/?#]*@/i.test(server.url ?? ''),
    ['url'],
    'put credentials in "headers", as a secret, and not in the address',
  ),
  ...needs(server, ['headers'], 'url'),
  ...needs(server, ['args', 'env', 'cwd'], 'command'),
  ...secrets(server, 'headers'),
  ...secrets(server, 'env'),
]);
