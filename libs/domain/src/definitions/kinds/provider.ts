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
  api: z
    .enum(PROVIDER_APIS)
    .describe("The wire format: Chat Completions, OpenAI's Responses or Anthropic's Messages"),
  url: httpUrl.describe(
    "The base address, which usually ends in `/v1`. A query, such as Azure's `api-version`, is kept",
  ),
  apiKey: wholeSecret.optional().describe('A local server may need none'),
  headers: z
    .record(headerName, setting)
    .optional()
    .describe('Further headers. Each value is text or a secret'),
});
export type ProviderDefinition = z.infer<typeof providerSchema>;

export const provider = defineKind(providerSchema, (unchecked) => [
  ...errorIf(
    isSettingsProvider(unchecked.name?.toLowerCase()),
    ['name'],
    `the provider "${unchecked.name}" comes from the settings: choose another name, such as "${unchecked.name}-api"`,
  ),
  ...errorIf(
    hasCredentials(unchecked.url),
    ['url'],
    'put credentials in "apiKey" or "headers", as a secret, and not in the address',
  ),
  ...reference(['apiKey', 'secret'], 'secret', unchecked.apiKey?.secret),
  ...secretsIn('headers', unchecked.headers),
]);
