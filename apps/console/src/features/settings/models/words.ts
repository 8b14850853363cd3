import { isSettingsProvider, type ModelParams, type ProviderApi, type SettingsProvider } from '@forge/domain';

const SETTINGS_NAMES: Record<SettingsProvider, string> = {
  openai: 'OpenAI',
  anthropic: 'Anthropic',
  gateway: 'Gateway',
};

export function providerTitle(name: string): string {
  return isSettingsProvider(name) ? SETTINGS_NAMES[name] : name;
}

export const API_NAMES: Record<ProviderApi, string> = {
  chat: 'Chat Completions',
  responses: 'OpenAI Responses',
  anthropic: 'Anthropic Messages',
};

export const EFFORT_NAMES: Record<NonNullable<ModelParams['reasoningEffort']>, string> = {
  none: 'None',
  minimal: 'Minimal',
  low: 'Low',
  medium: 'Medium',
  high: 'High',
  xhigh: 'Extra high',
  max: 'Maximum',
};
