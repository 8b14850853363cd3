import type { DefinitionKind } from './kinds';

const PAGES: Record<DefinitionKind, (name: string) => string> = {
  agent: (name) => `/agents/${name}`,
  workflow: (name) => `/workflows/${name}`,
  skill: (name) => `/skills/${name}`,
  plugin: (name) => `/plugins/${name}`,
  collection: (name) => `/knowledge/${name}`,
  schedule: (name) => `/schedules/${name}`,
  webhook: (name) => `/webhooks/${name}`,
  embed: (name) => `/embeds/${name}`,
  evaluation: (name) => `/evaluations/${name}`,
  provider: () => '/settings/models',
  model: () => '/settings/models',
  mcpServer: (name) => `/settings/tools/${name}`,
  runtime: () => '/settings/runtimes',
  channel: () => '/settings/channels',
};

/** Its page in the console. */
export function pathOfDefinition({ kind, name }: { kind: DefinitionKind; name: string }): string {
  return PAGES[kind](name);
}
