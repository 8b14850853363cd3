import { type Endpoint, ModelError } from '@forge/clients';
import {
  ForgeError,
  isSettingsProvider,
  makerAt,
  type ModelSet,
  PROVIDER_SETTINGS,
  type ProviderDefinition,
  type SettingsProvider,
  type Stored,
} from '@forge/domain';
import type { Settings } from '@forge/host';
import type { EntityManager } from 'typeorm';
import { hasOperatorsUrl } from '../definitions/by-operator';
import type { Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import { filledIn, resolveSecrets, secretNamesIn } from '../secrets/resolve';

/** What the operator must do before the provider can be used, if anything. */
export function whyNotConfigured({ providers }: Settings, provider: string): string | undefined {
  if (!isSettingsProvider(provider) || providers[provider]) return undefined;
  return `set ${PROVIDER_SETTINGS[provider].needs} and restart Forge`;
}

function unusable(message: string): ModelError {
  return new ModelError('rejected', message, { refused: true });
}

function fromSettings(settings: Settings, provider: SettingsProvider): Endpoint {
  const given = settings.providers[provider];
  if (!given)
    throw unusable(`The provider ${provider} is not configured: ${whyNotConfigured(settings, provider)}.`);
  const isOpenAi = provider === 'openai' && makerAt(given.baseUrl) === 'openai';
  const api = provider === 'anthropic' ? 'anthropic' : isOpenAi ? 'responses' : 'chat';
  const { key, url } = PROVIDER_SETTINGS[provider];
  return { ...given, provider, api, setIn: { key, url } };
}

/** Throws if the provider has been deleted. */
async function hasOperatorsAddress(
  manager: EntityManager,
  { definitionId, document }: Stored<ProviderDefinition>,
): Promise<boolean> {
  const live = await runSql(manager, 'SELECT FROM definitions WHERE id = $1 AND deleted_at IS NULL', [
    definitionId,
  ]);
  if (live.length === 0) throw unusable(`The provider ${document.name} has been deleted.`);
  return hasOperatorsUrl(manager, definitionId, document);
}

async function fromDefinition(
  platform: Platform,
  workspaceId: string,
  stored: Stored<ProviderDefinition>,
): Promise<Endpoint> {
  const { name, api, url, apiKey, headers } = stored.document;
  const isOperators = await hasOperatorsAddress(platform.db.manager, stored);
  const names = secretNamesIn({ ...headers, ...(apiKey && { '': apiKey }) });
  // Any run may call a model: it is Forge that sends the key, and only to the provider.
  const use = { trusted: true, to: new URL(url), mustBeBound: !isOperators } as const;
  const secrets = await resolveSecrets(platform, workspaceId, names, use).catch((error: unknown) => {
    throw error instanceof ForgeError ? unusable(error.message) : error;
  });
  return {
    provider: name,
    api,
    baseUrl: url,
    apiKey: apiKey && secrets.get(apiKey.secret),
    headers: filledIn(headers, secrets),
    secrets: [...secrets.values()],
    allowed: isOperators ? undefined : platform.settings.outboundAllow,
    setIn: {
      key: names.length > 0 ? `the secret ${names.join(' or ')}` : `the \`apiKey\` of the provider ${name}`,
      url: `the \`url\` and the \`api\` of the provider ${name}`,
    },
  };
}

/** With its key, for use at once. Throws `ModelError` if the provider cannot be used. */
export async function openEndpoint(
  platform: Platform,
  workspaceId: string,
  models: ModelSet,
  provider: string,
): Promise<Endpoint> {
  if (isSettingsProvider(provider)) return fromSettings(platform.settings, provider);
  const stored = models.provider(provider);
  if (!stored) throw unusable(`The provider ${provider} has been deleted.`);
  return fromDefinition(platform, workspaceId, stored);
}
