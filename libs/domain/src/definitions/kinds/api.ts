import { z } from 'zod';
import { header, headerName, jsonObject, RESERVED_NAME } from '../fields';
import { defineKind } from '../kind';
import { errorIf } from '../parts';
import { replyFields, SET_BY_FORGE } from '../steps/http';
import { hasCredentials, httpUrl, secretsIn, setting } from './connection';
import { auth, authParts } from './credential';

const operationOptions = z.strictObject({
  approval: z.boolean().optional().describe('Every call of that operation asks first, whoever makes it'),
  repeatable: z
    .boolean()
    .optional()
    .describe(
      'It is sent again unasked when its outcome is unknown. Default: only for GET, HEAD and OPTIONS. Set it to `false` on a GET that changes something',
    ),
  ...replyFields,
});
export type OperationOptions = z.infer<typeof operationOptions>;

const apiSchema = z.strictObject({
  kind: z.literal('api'),
  ...header,
  spec: z
    .union([z.string().min(1), jsonObject])
    .describe(
      'Its description in OpenAPI 3 or Swagger 2: an http or https address, the path of a file from this one, or the document itself',
    ),
  digest: z
    .string()
    .regex(/^sha256:[\da-f]{32}$/, 'Forge writes this: leave it out')
    .optional()
    .describe('Forge writes this. It names the description that is kept with this version'),
  url: httpUrl
    .optional()
    .describe(
      "What each operation's path is added to, such as `https://shop.example/v1`. Default: the first server that the description names for it, with the defaults of its variables",
    ),
  auth: auth.optional().describe('An OAuth [credential](credentials.md)'),
  headers: z
    .record(headerName, setting)
    .optional()
    .describe(
      'Sent with every call. Each is text or a secret. A parameter of the same name is no longer an argument',
    ),
  query: z
    .record(z.string().min(1), setting)
    .optional()
    .describe('Parameters that every call has, such as a key. They are written and treated as `headers` are'),
  allowUntrusted: z
    .boolean()
    .optional()
    .describe(
      '[Untrusted](../operating/access.md#trust) runs may use it too. Default: `false`. Its secrets and its credential must allow that as well',
    ),
  tools: z
    .record(z.string(), operationOptions)
    .optional()
    .describe('Options for single operations, each under its `operationId`'),
});
export type ApiDefinition = z.infer<typeof apiSchema>;

export const api = defineKind(apiSchema, (unchecked) => [
  ...errorIf(
    unchecked.name?.toLowerCase() === RESERVED_NAME,
    ['name'],
    `the name "${RESERVED_NAME}" is reserved`,
  ),
  ...errorIf(
    hasCredentials(unchecked.url),
    ['url'],
    'put credentials in "headers", as a secret, and not in the address',
  ),
  ...errorIf(
    /[{}]/.test(unchecked.url ?? ''),
    ['url'],
    'write the address in full, with a value in place of each {variable}',
  ),
  ...errorIf(
    typeof unchecked.spec === 'string' && hasCredentials(unchecked.spec),
    ['spec'],
    'an address cannot hold a password: download the description, and name the file',
  ),
  ...Object.entries(unchecked.headers ?? {}).flatMap(([name, value]) => [
    ...errorIf(SET_BY_FORGE.test(name), ['headers', name], 'Forge sets this header itself'),
    ...errorIf(
      typeof value === 'string' && /[^\x20-\x7e]/.test(value),
      ['headers', name],
      'a header holds only printable ASCII',
    ),
  ]),
  ...authParts(unchecked),
  ...secretsIn('headers', unchecked.headers),
  ...secretsIn('query', unchecked.query),
]);
