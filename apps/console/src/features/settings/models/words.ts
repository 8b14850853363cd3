import type { Provider } from '@forge/domain';

export const PROVIDER_NAMES: Record<Provider, string> = {
  openai: 'OpenAI',
  anthropic: 'Anthropic',
  gateway: 'Gateway',
};
