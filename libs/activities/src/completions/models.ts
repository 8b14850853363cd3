import type { Endpoint } from '@forge/clients';
import {
  describeModel,
  type ModelDefinition,
  type ModelSpec,
  PROVIDER_SETTINGS,
  type Runnable,
  type Step,
} from '@forge/domain';
import type { Settings } from '@forge/host';
import { RunFailure } from '../failures';
import type { Work } from '../visit/work';

export interface Model {
  spec: ModelSpec;
  endpoint: Endpoint;
}

const NO_DEFAULT =
  'Set FORGE_AI_MODEL together with OPENAI_API_KEY, ANTHROPIC_API_KEY or a FORGE_AI_BASE_URL gateway ' +
  'and restart Forge, or name a model definition in `model`.';

/** A model is used with its own provider or not at all. */
export function resolveModel({ providers }: Settings, definition: ModelDefinition | null): Model {
  const fail = (fix: string): never => {
    throw new RunFailure('no_model', `There is no chat model configured. ${fix}`);
  };
  if (!definition) return fail(NO_DEFAULT);
  const { provider, id, name, type } = definition;
  if (type === 'embedding') return fail(`${name} is an embedding model: name a chat model in \`model\`.`);
  const settings = providers[provider];
  if (!settings)
    return fail(
      `The model ${id} is served by ${provider}: set ${PROVIDER_SETTINGS[provider]} and restart Forge.`,
    );
  return { spec: describeModel(definition), endpoint: { provider, ...settings } };
}

function modelAt({ scope, plan: { pinned } }: Work, owner: Runnable, step: Step): Model {
  const model = pinned.modelOf(owner, step);
  const agent = pinned.agentOf(owner, step)?.document;
  if (!model && agent?.connection) {
    throw new RunFailure(
      'no_model',
      `There is no chat model configured for ${agent.name}. It reaches Forge through MCP to take its work, and ` +
        'no other model answers in its name. To chat with it, give it a runtime or a model of its own.',
    );
  }
  return resolveModel(scope.platform.settings, model);
}

export function modelOf(work: Work): Model {
  return modelAt(work, work.plan.definition, work.step);
}

/** Fails the run unless every model that it can call is configured. */
export function requireModels(work: Work): void {
  const { pinned, definition } = work.plan;
  for (const place of pinned.stepsFrom(definition)) if (pinned.asksModel(...place)) modelAt(work, ...place);
}
