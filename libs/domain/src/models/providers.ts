import type { ProviderDefinition, SettingsProvider } from '../definitions/kinds';

/** The settings behind each provider that the operator configures. `needs` is the one that makes it usable. */
export const PROVIDER_SETTINGS: Record<SettingsProvider, { needs: string; key: string; url: string }> = {
  openai: { needs: 'OPENAI_API_KEY', key: 'OPENAI_API_KEY', url: 'OPENAI_BASE_URL' },
  anthropic: { needs: 'ANTHROPIC_API_KEY', key: 'ANTHROPIC_API_KEY', url: 'ANTHROPIC_BASE_URL' },
  gateway: { needs: 'FORGE_AI_BASE_URL', key: 'FORGE_AI_API_KEY', url: 'FORGE_AI_BASE_URL' },
};

interface ProviderPreset extends Pick<ProviderDefinition, 'name' | 'api' | 'url'> {
  title: string;
  needsKey: boolean;
}

export const PROVIDER_PRESETS: ProviderPreset[] = [
  { title: 'OpenAI', name: 'openai-api', api: 'responses', url: 'https://api.openai.com/v1', needsKey: true },
  {
    title: 'Anthropic',
    name: 'anthropic-api',
    api: 'anthropic',
    url: 'https://api.anthropic.com/v1',
    needsKey: true,
  },
  {
    title: 'OpenRouter',
    name: 'openrouter',
    api: 'chat',
    url: 'https://openrouter.ai/api/v1',
    needsKey: true,
  },
  { title: 'Ollama', name: 'ollama', api: 'chat', url: 'http://localhost:11434/v1', needsKey: false },
];

/** The maker of models whose own address this is, if any. OpenAI has one for each region too. */
export function makerAt(url: string): 'openai' | 'anthropic' | undefined {
  return /^https:\/\/(?:\w+\.)?api\.(openai|anthropic)\.com(?::443)?(?:[/?]|$)/.exec(
    url.toLowerCase(),
  )?.[1] as 'openai' | 'anthropic' | undefined;
}

/** A model as its provider lists it. */
export interface ListedModel {
  id: string;
  /** A guess, where the provider does not say. */
  type: 'chat' | 'embedding';
  contextWindow?: number;
  price?: { input: number; cachedInput?: number; cacheWrite?: number; output: number };
}
