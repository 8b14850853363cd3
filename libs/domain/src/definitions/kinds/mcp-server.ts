import { z } from 'zod';
import { header, secretRef } from '../fields';

const settings = z.record(z.string(), z.union([z.string(), secretRef]));

export const mcpServerSchema = z.strictObject({
  kind: z.literal('mcpServer'),
  ...header,
  url: z.url({ protocol: /^https?$/ }).optional(),
  headers: settings.optional(),
  command: z.string().min(1).optional(),
  args: z.array(z.string()).optional(),
  env: settings.optional(),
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
