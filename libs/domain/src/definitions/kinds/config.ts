import { z } from 'zod';
import { header, identifier, json } from '../fields';
import { defineKind } from '../kind';
import { withoutSecrets } from '../parts';

const configSchema = z.strictObject({
  kind: z.literal('config'),
  ...header,
  name: identifier.describe('Letters, digits, hyphens and underscores'),
  value: json.describe(
    'Templates read it as `{{config.NAME}}`, and CEL and code as `config.NAME`. Every member can read it',
  ),
});
export type ConfigDefinition = z.infer<typeof configSchema>;

export const config = defineKind(configSchema, ({ value }) => withoutSecrets([], { value }));
