import { z } from 'zod';
import { LIMITS } from '../../limits';
import { header, RESERVED_NAME, timeout, wholeSecret } from '../fields';
import { defineKind } from '../kind';
import { errorIf, reference } from '../parts';

const databaseSchema = z.strictObject({
  kind: z.literal('database'),
  ...header,
  url: z
    .union([wholeSecret, z.string()])
    .describe(
      'The secret that holds [its `postgres://` or `mysql://` address](databases.md#the-address). If that secret lists hosts, it must list this one',
    ),
  readOnly: z
    .boolean()
    .optional()
    .describe('Default: `true`, which [stops any write](databases.md#read-only)'),
  ca: z
    .string()
    .max(LIMITS.certificateChars)
    .regex(/-----BEGIN CERTIFICATE-----/, 'paste the certificate itself, from -----BEGIN CERTIFICATE----- on')
    .optional()
    .describe("The certificate of the authority that signed the server's, in PEM"),
  limits: z
    .strictObject({
      rows: z.int().min(1).max(LIMITS.sqlRows).optional().describe('Rows in one result. Default: 10,000'),
      timeout: timeout.optional().describe("For one statement, on top of its step's own. Default: `1m`"),
    })
    .optional(),
  allowUntrusted: z
    .boolean()
    .optional()
    .describe(
      'Whether untrusted runs, and so any builder, may use it. Default: `false`. Its secret needs no such mark',
    ),
  tools: z
    .strictObject({
      query: z.strictObject({ approval: z.boolean().optional().describe('Default: `false`') }).optional(),
      execute: z.strictObject({ approval: z.boolean().optional().describe('Default: `true`') }).optional(),
    })
    .optional()
    .describe('Whether each call of one of [its tools](databases.md#tools-for-agents) asks first'),
});
export type DatabaseDefinition = z.infer<typeof databaseSchema>;

export const database = defineKind(databaseSchema, ({ name, url }) => [
  ...errorIf(name?.toLowerCase() === RESERVED_NAME, ['name'], `the name "${RESERVED_NAME}" is reserved`),
  ...errorIf(
    typeof url === 'string',
    ['url'],
    'this address is a credential: keep it with `forge secrets set NAME`, and write { secret: NAME }',
  ),
  ...reference(['url', 'secret'], 'secret', typeof url === 'object' ? url.secret : undefined),
]);
