import type { ModelDefinition, ModelSpec, Runnable, Step } from '@forge/domain';
import type { Settings } from '@forge/host';
import { whyNotConfigured } from '@forge/services';
import { RunFailure } from '../failures';
import type { Work } from '../work/work';

interface Model {
  definition: ModelDefinition;
  spec: ModelSpec;
}

const NO_DEFAULT =
  'An admin can add a provider and choose a default model under Models in the console. Or set FORGE_AI_MODEL together ' +
  'with OPENAI_API_KEY, ANTHROPIC_API_KEY or a FORGE_AI_BASE_URL gateway, and restart Forge.';

/** A model is used with its own provider or not at all. */
export function requireChatModel(settings: Settings, definition: ModelDefinition | null): ModelDefinition {
  const fail = (fix: string): never => {
    throw new RunFailure('no_model', `There is no chat model configured. ${fix}`);
  };
  if (!definition) return fail(NO_DEFAULT);
  const { provider, id, name, type } = definition;
  if (type === 'embedding') return fail(`${name} is an embedding model: name a chat model in \`model\`.`);
  const fix = whyNotConfigured(settings, provider);
  return fix ? fail(`The model ${id} is served by ${provider}: ${fix}.`) : definition;
}

function modelAt({ activity, plan: { pinned } }: Work, owner: Runnable, step: Step): Model {
  const model = pinned.modelOf(owner, step);
  const agent = pinned.agentOf(owner, step)?.document;
  if (!model && agent?.connection) {
    throw new RunFailure(
      'no_model',
      `There is no chat model configured for ${agent.name}. It reaches Forge through MCP to take its work, and ` +
        'no other model answers in its name. To chat with it, give it a runtime or a model of its own.',
    );
  }
  const definition = requireChatModel(activity.platform.settings, model);
  return { definition, spec: pinned.models.describe(definition) };
}

export function modelOf(work: Work): Model {
  return modelAt(work, work.plan.definition, work.step);
}

/** Fails the run unless every model that it can call is configured. */
export function requireModels(work: Work): void {
  const { pinned, definition } = work.plan;
  for (const place of pinned.stepsFrom(definition)) if (pinned.asksModel(...place)) modelAt(work, ...place);
}
