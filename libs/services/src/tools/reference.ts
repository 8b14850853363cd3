import {
  AGENT_EXAMPLE,
  COPILOT_KINDS,
  definitionKinds,
  dropLinks,
  firstLine,
  ForgeError,
  type JsonObject,
  namespaceOf,
  pathOfDefinition,
  ROLES,
  STEP_GUIDE,
} from '@forge/domain';
import { z } from 'zod';
import { listToolSources } from '../connections/tools';
import { getDefinition } from '../definitions/find';
import type { Context } from '../platform/platform';
import { readNumberCursor } from '../runs/trace';
import { getTrigger } from '../triggers/find';
import { pathOfTrigger } from '../triggers/trigger';
import { defineForgeTool, paging, PEOPLES_TOOLS, urlOf } from './tool';

const link = z.strictObject({
  to: z.enum([
    'new_webhook',
    'new_api_key',
    'webhook_secret_or_address',
    'embed_key',
    'schedule_notifications',
    'trust',
    'models',
    'secrets',
    'mcp_servers',
    'apis',
    'databases',
    'runtimes',
    'channels',
    'credentials',
  ] as const),
  name: z
    .string()
    .max(200)
    .optional()
    .describe("The new webhook's name or key's label, or the name of the thing"),
  kind: z
    .enum(['skill', 'plugin', 'config'])
    .optional()
    .describe('For trust. Default: an agent or a workflow'),
  target: z.string().optional().describe('For a new webhook: the agent or workflow that it runs'),
  message: z
    .string()
    .max(2000)
    .optional()
    .describe("For a new webhook: its runs' input, such as {{input.text}}"),
  role: z.enum(ROLES).optional().describe('For a new key'),
});
type Link = z.infer<typeof link>;

function withSearch(path: string, search: Record<string, string | undefined>): string {
  const given = Object.entries(search).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `${path}?${new URLSearchParams(given).toString()}`;
}

const PATHS: Record<
  Link['to'],
  string | ((ctx: Context, link: Link & { name: string }) => Promise<string> | string)
> = {
  async new_webhook(ctx, { name, target, message }) {
    if (!target) throw new ForgeError('BAD_INPUT', 'Say in "target" which agent or workflow it runs.');
    const page = pathOfDefinition(await getDefinition(ctx, { name: target }));
    return withSearch(`${page}/triggers`, { add: 'webhook', name, message });
  },
  // The form lowers a role that is above the reader's own.
  new_api_key: (_ctx, { name, role }) => withSearch('/settings/keys', { add: name || 'New key', role }),
  webhook_secret_or_address: async (ctx, { name }) =>
    pathOfDefinition(await getDefinition(ctx, { kind: 'webhook', name })),
  embed_key: async (ctx, { name }) => pathOfDefinition(await getDefinition(ctx, { kind: 'embed', name })),
  schedule_notifications: async (ctx, { name }) =>
    pathOfTrigger(await getTrigger(ctx, { kind: 'schedule', name })),
  trust: async (ctx, { kind, name }) => pathOfDefinition(await getDefinition(ctx, { kind, name })),
  models: '/settings/models',
  secrets: '/settings/secrets',
  mcp_servers: '/settings/tools',
  apis: '/settings/apis',
  databases: '/settings/databases',
  runtimes: '/settings/runtimes',
  channels: '/settings/channels',
  credentials: '/settings/credentials',
};

export const referenceTools = {
  get_format: defineForgeTool({
    description:
      'Explains how a definition of one kind is written: its JSON Schema and, for steps, a guide and an example.',
    audiences: PEOPLES_TOOLS,
    readOnly: true,
    args: z.strictObject({ kind: z.enum(COPILOT_KINDS) }),
    run(_ctx, { kind }) {
      const schema = z.toJSONSchema(definitionKinds[kind].schema, {
        reused: 'ref',
        override: dropLinks,
      }) as JsonObject;
      return Promise.resolve({
        ...(namespaceOf(kind) === 'runnable' && { guide: STEP_GUIDE, example: AGENT_EXAMPLE }),
        schema,
      });
    },
  }),

  list_tools: defineForgeTool({
    description:
      "Lists the tools that an agent or a step can be given. An untrusted version's runs use only those that say so.",
    audiences: PEOPLES_TOOLS,
    readOnly: true,
    args: z.strictObject({
      search: z
        .string()
        .max(200)
        .default('')
        .describe("Words of the name or description. A whole name also gives the tool's arguments"),
      ...paging,
    }),
    async run(ctx, { search, first, after }) {
      const words = search.toLowerCase().split(/\s+/);
      const found = (await listToolSources(ctx))
        .flatMap(({ tools, allowUntrusted }) => tools.map((tool) => ({ ...tool, allowUntrusted })))
        .filter(({ name, description }) => {
          const text = `${name} ${description}`.toLowerCase();
          return words.every((word) => text.includes(word));
        })
        // Among an API's hundreds, the one that was named must be on the first page.
        .sort((a, b) => Number(b.name === search) - Number(a.name === search));
      const from = Math.max(readNumberCursor(after), 0);
      const tools = found
        .slice(from, from + first)
        .map(({ name, description, allowUntrusted, inputSchema }) => ({
          name,
          description: firstLine(description),
          allowUntrusted,
          ...(name === search && { inputSchema }),
        }));
      return { tools, next: from + first < found.length ? String(from + first) : null };
    },
  }),

  console_link: defineForgeTool({
    description:
      'Gives a link to the form or page for something that only the user can do, in the console. It changes nothing.',
    audiences: ['copilot'],
    readOnly: true,
    args: link,
    async run(ctx, args) {
      const path = PATHS[args.to];
      return {
        url: urlOf(
          ctx,
          typeof path === 'string' ? path : await path(ctx, { ...args, name: args.name ?? '' }),
        ),
      };
    },
  }),
};
