import { z } from 'zod';
import { header, headerName, wholeSecret } from '../fields';
import { defineKind } from '../kind';
import { errorIf, reference } from '../parts';
import { hasCredentials, httpUrl, secretsIn, setting } from './connection';

/** The operator configures these in the settings, for every workspace. */
export const SETTINGS_PROVIDERS = ['openai', 'anthropic', 'gateway'] as const;
export type SettingsProvider = (typeof SETTINGS_PROVIDERS)[number];

export function isSettingsProvider(name: string | undefined): name is SettingsProvider {
  return SETTINGS_PROVIDERS.some((each) => each === name);
}

export const PROVIDER_APIS = ['chat', 'responses', 'anthropic'] as const;
export type ProviderApi = (typeof PROVIDER_APIS)[number];

const providerSchema = z.strictObject({
  kind: z.literal('provider'),
  ...header,
  api: z.enum(PROVIDER_APIS).describe("Chat Completions, OpenAI's Responses or Anthropic's Messages"),
  url: httpUrl.describe('Its base address, which usually ends in /v1'),
  apiKey: wholeSecret.optional(),
  headers: z.record(headerName, setting).optional(),
});
export type ProviderDefinition = z.infer<typeof providerSchema>;

export const provider = defineKind(providerSchema, (draft) => [
  ...errorIf(
    isSettingsProvider(draft.name?.toLowerCase()),
    ['name'],
    `the provider "${draft.name}" comes from the settings: choose another name, such as "${draft.name}-api"`,
  ),
  ...errorIf(
    hasCredentials(draft.url),
    ['url'],
    'put credentials in "apiKey" or "headers", as a secret, and not in the address',
  ),
  ...reference(['apiKey', 'secret'], 'secret', draft.apiKey?.secret),
  ...secretsIn('headers', draft.headers),
]);
