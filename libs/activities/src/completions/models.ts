import type { Endpoint } from '@forge/clients';
import { describeModel, type ModelDefinition, type ModelSpec, PROVIDER_SETTINGS } from '@forge/domain';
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

export function modelOf(work: Work): Model {
  return resolveModel(
    work.scope.platform.settings,
    work.plan.pinned.modelOf(work.plan.definition, work.step),
  );
}

/** Fails the run unless every model that it can call is configured. */
export function requireModels(work: Work): void {
  for (const model of work.plan.pinned.modelsFrom(work.plan.definition))
    resolveModel(work.scope.platform.settings, model);
}
