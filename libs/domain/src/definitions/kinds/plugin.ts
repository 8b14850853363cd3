import { z } from 'zod';
import { header, jsonObject, word } from '../fields';
import { defineKind } from '../kind';

const pluginSchema = z.strictObject({
  kind: z.literal('plugin'),
  ...header,
  version: word.optional().describe('As its maker numbers it, such as 1.2.0'),
  manifest: jsonObject.optional().describe('The other fields of plugin.json, such as author and license'),
});
export type PluginDefinition = z.infer<typeof pluginSchema>;

export const plugin = defineKind(pluginSchema, () => []);
