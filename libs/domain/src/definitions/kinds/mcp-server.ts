import { z } from 'zod';
import { header, headerName, RESERVED_NAME } from '../fields';
import { defineKind } from '../kind';
import { errorIf, needs } from '../parts';
import { hasCredentials, httpUrl, program, secretsIn, setting } from './connection';
import { auth, authParts } from './credential';

const mcpServerSchema = z.strictObject({
  kind: z.literal('mcpServer'),
  ...header,
  url: httpUrl.optional().describe('A server over HTTP'),
  headers: z
    .record(headerName, setting)
    .optional()
    .describe('Sent with each request. Each value is text or a secret'),
  auth: auth.optional().describe('A [credential](credentials.md#mcp-servers), for a server that uses OAuth'),
  ...program,
  allowUntrusted: z
    .boolean()
    .optional()
    .describe('[Untrusted](../operating/access.md#trust) runs may use it too. Default: `false`'),
  tools: z
    .record(
      z.string(),
      z.strictObject({
        approval: z.boolean().optional().describe('Every call asks a person first, whoever makes it'),
        repeatable: z
          .boolean()
          .optional()
          .describe(
            'A call whose outcome is unknown may be made again without asking. Default: whether the server marks the tool read-only',
          ),
      }),
    )
    .optional(),
});
export type McpServerDefinition = z.infer<typeof mcpServerSchema>;

export const mcpServer = defineKind(mcpServerSchema, (server) => [
  ...errorIf(
    server.name?.toLowerCase() === RESERVED_NAME,
    ['name'],
    `the name "${RESERVED_NAME}" is reserved`,
  ),
  ...errorIf(!('url' in server) && !('command' in server), [], 'an MCP server needs "url" or "command"'),
  ...errorIf('url' in server && 'command' in server, ['command'], 'give "url" or "command", not both'),
  ...errorIf(
    hasCredentials(server.url),
    ['url'],
    'put credentials in "headers", as a secret, and not in the address',
  ),
  ...needs(server, ['headers', 'auth'], 'url'),
  ...needs(server, ['args', 'env', 'cwd'], 'command'),
  ...secretsIn('headers', server.headers),
  ...authParts(server),
  ...secretsIn('env', server.env),
]);
