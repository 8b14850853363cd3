import { type CopilotSettings, firstLine, ForgeError, LIMITS } from '@forge/domain';
import { latestOfKinds } from '../definitions/latest';
import { getModelSetup } from '../models/setup';
import type { Context } from '../platform/platform';

interface CopilotChoices {
  models: string[];
  servers: string[];
  collections: string[];
}

/** Each that is left out stays as it was. A null model is the workspace's default. */
export interface SettingsInput {
  model?: string | null;
  servers?: string[] | null;
  collections?: string[] | null;
}

const WHY_NOT: Record<keyof CopilotChoices, (name: string) => string> = {
  models: (name) => `${name} is not a chat model that you can use, with tools`,
  servers: (name) => `${name} is not an MCP server that is allowed for untrusted use`,
  collections: (name) => `${name} is not a collection that you can read`,
};

/** What the actor may give Forge at this moment. */
export async function listCopilotChoices(ctx: Context): Promise<CopilotChoices> {
  const choices: CopilotChoices = { models: [], servers: [], collections: [] };
  for (const { document } of await latestOfKinds(ctx, ['mcpServer', 'collection'])) {
    if (document.kind === 'collection') choices.collections.push(document.name);
    if (document.kind === 'mcpServer' && document.allowUntrusted) choices.servers.push(document.name);
  }
  for (const { name, type, configured, toolCalling } of (await getModelSetup(ctx)).models)
    if (name && type === 'chat' && configured && toolCalling) choices.models.push(name);
  return choices;
}

function listsOf({ model, servers, collections }: CopilotSettings): CopilotChoices {
  return { models: model === null ? [] : [model], servers, collections };
}

/** A new choice must be allowed. One that was made earlier stays, and is passed over while it is not. */
export async function resolveSettings(
  ctx: Context,
  before: CopilotSettings,
  input: SettingsInput,
): Promise<{ kept: CopilotSettings; used: CopilotSettings; notices: string[] }> {
  const kept = {
    model: input.model === undefined ? before.model : input.model,
    servers: [...new Set(input.servers ?? before.servers)],
    collections: [...new Set(input.collections ?? before.collections)],
  };
  if (kept.servers.length + kept.collections.length > LIMITS.copilotAttachments)
    throw new ForgeError('TOO_LARGE', `Attach at most ${LIMITS.copilotAttachments} things.`);

  const choices = await listCopilotChoices(ctx);
  const notices: string[] = [];
  const allowed = (list: keyof CopilotChoices): string[] =>
    listsOf(kept)[list].filter((name) => {
      if (choices[list].includes(name)) return true;
      const why = WHY_NOT[list](firstLine(name, 80));
      if (!listsOf(before)[list].includes(name)) throw new ForgeError('BAD_INPUT', `${why}.`);
      notices.push(`${why}, so Forge ${list === 'models' ? 'used the default' : 'did not use it'}.`);
      return false;
    });
  const [model = null] = allowed('models');
  return { kept, used: { model, servers: allowed('servers'), collections: allowed('collections') }, notices };
}
