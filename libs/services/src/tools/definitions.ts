import {
  type DefinitionKind,
  firstLine,
  type JsonObject,
  LIMITS,
  pathOfDefinition,
  toYaml,
} from '@forge/domain';
import { z } from 'zod';
import type { StoredDefinition } from '../definitions/entities';
import { getDefinition } from '../definitions/find';
import { getVersion, listDefinitions } from '../definitions/read';
import { seesDrafts } from '../definitions/visibility';
import type { Context } from '../platform/platform';
import { stateOf } from './definition-states';
import { noteDraftReading, noteReading } from './readings';
import { defineForgeTool, EVERYONE, nextOf, paging, urlOf } from './tool';

// No connection is read whole: its definition can hold a credential that someone typed into it.
const READABLE = [
  'agent',
  'workflow',
  'skill',
  'plugin',
  'collection',
  'schedule',
  'webhook',
  'mailbox',
  'embed',
  'evaluation',
  'group',
  'config',
  'budget',
] as const;
const LISTED = [
  ...READABLE,
  'provider',
  'model',
  'credential',
  'mcpServer',
  'api',
  'database',
  'runtime',
  'channel',
] as const;

interface DefinitionText {
  kind: DefinitionKind;
  name: string;
  version: number;
  trusted: boolean;
  yaml: string;
  /** Where the rest of a long one starts. */
  next: number | null;
}

export async function readDefinitionText(
  ctx: Context,
  row: StoredDefinition,
  {
    version = row.latestVersion || (row.draftVersion ?? 0),
    from = 0,
  }: { version?: number; from?: number } = {},
): Promise<DefinitionText> {
  const { kind, name } = row;
  const { trusted, document } = await getVersion(ctx, { kind, name, version });
  if (version === row.latestVersion) await noteReading(ctx, row);
  if (version === row.draftVersion) await noteDraftReading(ctx, row);
  const whole = toYaml([document]);
  const end = from + LIMITS.toolYamlChars;
  return {
    kind,
    name,
    version,
    trusted,
    yaml: whole.slice(from, end),
    next: end < whole.length ? end : null,
  };
}

function draftOf(ctx: Context, { draftVersion, latestVersion }: StoredDefinition): JsonObject {
  return draftVersion !== null && seesDrafts(ctx.actor) ? { draftVersion, published: latestVersion > 0 } : {};
}

function rowOf(ctx: Context, row: StoredDefinition): JsonObject {
  const { kind, name, title, description } = row;
  return {
    kind,
    name,
    title,
    description: description && firstLine(description),
    ...draftOf(ctx, row),
    url: urlOf(ctx, pathOfDefinition(row)),
  };
}

export const definitionTools = {
  list_definitions: defineForgeTool({
    description: 'Lists agents and workflows, or the things of another kind, newest first.',
    audiences: EVERYONE,
    readOnly: true,
    args: z.strictObject({
      kind: z.enum(LISTED).optional(),
      search: z.string().max(200).optional().describe('Part of the name, title or description'),
      target: z
        .string()
        .optional()
        .describe('For triggers, embeds and evaluations: only those of this agent or workflow'),
      ...paging,
    }),
    async run(ctx, { kind, ...filter }) {
      const page = await listDefinitions(ctx, {
        ...filter,
        drafts: true,
        kinds: kind ? [kind] : ['agent', 'workflow'],
      });
      return { definitions: page.nodes.map((row) => rowOf(ctx, row)), next: nextOf(page) };
    },
  }),

  get_definition: defineForgeTool({
    description:
      "Reads a definition as YAML, with its state: a trigger's next runs and history, a plugin's members, an embed's usage, a budget's spend.",
    audiences: EVERYONE,
    readOnly: true,
    args: z.strictObject({
      kind: z.enum(READABLE).optional().describe('Default: an agent or a workflow'),
      name: z.string(),
      version: z
        .int32()
        .min(1)
        .optional()
        .describe('Default: the latest that is published. Its "draftVersion" reads its draft'),
      from: z.int().min(0).optional().describe('The "next" of a long one'),
    }),
    async run(ctx, { kind, name, ...part }) {
      const row = await getDefinition(ctx, { kind, name, drafts: true });
      const text = await readDefinitionText(ctx, row, part);
      return {
        ...text,
        ...draftOf(ctx, row),
        ...(await stateOf(ctx, row)),
        url: urlOf(ctx, pathOfDefinition(row)),
      };
    },
  }),
};
