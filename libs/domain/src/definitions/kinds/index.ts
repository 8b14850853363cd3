import type { z } from 'zod';
import { isTriggerKind } from '../../triggers/names';
import type { Kind } from '../kind';
import type { Unchecked, Part } from '../parts';
import type { Step } from '../steps';
import { agent, type AgentDefinition } from './agent';
import { api } from './api';
import { budget } from './budget';
import { channel } from './channel';
import { collection } from './collection';
import { config } from './config';
import { credential } from './credential';
import { database } from './database';
import { embed } from './embed';
import { evaluation } from './evaluation';
import { group } from './group';
import { mailbox, type MailboxDefinition } from './mailbox';
import { mcpServer } from './mcp-server';
import { model } from './model';
import { plugin } from './plugin';
import { provider } from './provider';
import { type DefinitionKind, namespaceOf, type ToolSourceKind } from './rules';
import { runtime } from './runtime';
import { schedule, type ScheduleDefinition } from './schedule';
import { skill, type SkillDefinition } from './skill';
import { webhook, type WebhookDefinition } from './webhook';
import { workflow, type WorkflowDefinition } from './workflow';

/** Each also has a row in `rules.ts`. */
export const definitionKinds = {
  provider,
  model,
  credential,
  mcpServer,
  api,
  runtime,
  channel,
  group,
  database,
  config,
  plugin,
  skill,
  collection,
  agent,
  workflow,
  schedule,
  webhook,
  mailbox,
  embed,
  evaluation,
  budget,
} satisfies Record<DefinitionKind, unknown>;

export type DefinitionOf<K extends DefinitionKind> = z.infer<(typeof definitionKinds)[K]['schema']>;
export type Definition = DefinitionOf<DefinitionKind>;
export type Runnable = AgentDefinition | WorkflowDefinition;
export type ToolSourceDefinition = DefinitionOf<ToolSourceKind>;
/** What a plugin can hold. */
export type Member = Runnable | SkillDefinition;
export type TriggerDefinition = ScheduleDefinition | WebhookDefinition | MailboxDefinition;

/** A definition whose kind, at least, is known. */
export type UncheckedDefinition = Unchecked<Definition> & { kind: DefinitionKind };

export function partsOf(unchecked: UncheckedDefinition): Part[] {
  return (definitionKinds[unchecked.kind] as Kind).parts(unchecked);
}

export function isRunnable(definition: Definition): definition is Runnable {
  return namespaceOf(definition.kind) === 'runnable';
}

export function isTrigger(definition: Definition): definition is TriggerDefinition {
  return isTriggerKind(definition.kind);
}

/** The agent or workflow that it puts to use, and whose sharing it has. */
export function targetOf(definition: Definition): string | undefined {
  return 'target' in definition ? definition.target : undefined;
}

export function pluginOf(definition: Definition): string | undefined {
  return 'plugin' in definition ? definition.plugin : undefined;
}

export function hasOwnSteps(runnable: Runnable): boolean {
  return (runnable.steps?.length ?? 0) > 0;
}

/** An agent with no steps is one step whose prompt is the input. */
export function stepsOf(runnable: Runnable): Step[] {
  return runnable.steps?.length ? runnable.steps : [{ id: 'reply', prompt: '{{input}}' }];
}

export { type AgentDefinition, type EngineName, engineOf } from './agent';
export type { ApiDefinition } from './api';
export type { BudgetDefinition } from './budget';
export type { ChannelDefinition } from './channel';
export type { CollectionDefinition } from './collection';
export type { ConfigDefinition } from './config';
export type { CredentialDefinition } from './credential';
export type { DatabaseDefinition } from './database';
export type { EmbedDefinition } from './embed';
export {
  type Case,
  type EvaluationDefinition,
  type Scorer,
  SCORER_TYPES,
  type ScorerType,
} from './evaluation';
export type { GroupDefinition } from './group';
export type { PluginDefinition } from './plugin';
export { isInnerPath, SKILL_FILE, type SkillDefinition } from './skill';
export type { Setting } from './connection';
export type { MailboxDefinition } from './mailbox';
export type { McpServerDefinition } from './mcp-server';
export type { ModelDefinition } from './model';
export {
  isSettingsProvider,
  PROVIDER_APIS,
  type ProviderApi,
  type ProviderDefinition,
  type SettingsProvider,
  SETTINGS_PROVIDERS,
} from './provider';
export * from './rules';
export { RUNTIME_FIELDS, RUNTIME_TYPES, type RuntimeDefinition, type RuntimeType } from './runtime';
export { canonicalZone, type ScheduleDefinition } from './schedule';
