import { toYaml } from '@forge/domain';
import { z } from 'zod';
import { getDefinition } from '../definitions/find';
import { getVersion, listDefinitions } from '../definitions/read';
import type { Context } from '../platform/platform';
import { defineForgeTool, EVERYONE, nextOf, paging } from './tool';

// Only agents and workflows: a connection's definition can hold a credential that someone typed into it.
const KINDS = ['agent', 'workflow'] as const;

export async function definitionView(
  ctx: Context,
  { name, version }: { name: string; version?: number },
): Promise<{ kind: string; name: string; version: number; trusted: boolean; yaml: string }> {
  const { kind, latestVersion } = await getDefinition(ctx, { name });
  const found = await getVersion(ctx, { name, version: version ?? latestVersion });
  return { kind, name, version: found.version, trusted: found.trusted, yaml: toYaml([found.document]) };
}

export const definitionTools = {
  list_definitions: defineForgeTool({
    description: 'Lists agents and workflows, newest first.',
    audiences: EVERYONE,
    readOnly: true,
    args: z.strictObject({
      kind: z.enum(KINDS).optional(),
      search: z.string().max(200).optional().describe('Part of the name, title or description'),
      ...paging,
    }),
    async run(ctx, { kind, ...filter }) {
      const page = await listDefinitions(ctx, { ...filter, kinds: kind ? [kind] : [...KINDS] });
      const definitions = page.nodes.map(({ kind, name, title, description }) => ({
        kind,
        name,
        title,
        description,
      }));
      return { definitions, next: nextOf(page) };
    },
  }),

  get_definition: defineForgeTool({
    description: 'Reads an agent or workflow as YAML: its instructions, variables, tools and steps.',
    audiences: EVERYONE,
    readOnly: true,
    args: z.strictObject({
      name: z.string(),
      version: z.int32().min(1).optional().describe('Default: the latest'),
    }),
    run: definitionView,
  }),
};
