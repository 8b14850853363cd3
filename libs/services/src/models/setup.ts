import {
  ForgeError,
  type ModelDefinition,
  type ModelSet,
  type ModelSpec,
  PROVIDER_SETTINGS,
  SETTINGS_PROVIDERS,
  type SettingsProvider,
} from '@forge/domain';
import type { Settings } from '@forge/host';
import { getDefinition } from '../definitions/find';
import type { Context } from '../platform/platform';
import { whyNotConfigured } from './endpoint';
import { readWorkspaceModels, type WorkspaceModels } from './workspace-models';

export interface ModelFacts extends Omit<ModelSpec, 'id'> {
  /** Not `id`, which a client's cache would take for its identity. */
  modelId: string;
  /** Null for a default that no definition describes. */
  name: string | null;
  providerName: string;
  type: 'chat' | 'embedding';
  /** Its provider has its key or address. */
  configured: boolean;
}

export interface ModelSetup {
  defaultModel: ModelFacts | null;
  /** The default is the workspace's own choice, and not the one in the settings. */
  defaultChosen: boolean;
  defaultEmbeddingModel: ModelFacts | null;
  models: ModelFacts[];
  providers: { name: SettingsProvider; configured: boolean; setting: string }[];
  /** Some chat model can be used. */
  ready: boolean;
}

interface ChosenModel {
  document: ModelDefinition;
  /** With its fallbacks and providers as they are now. */
  models: ModelSet;
  /** Absent for a default that no definition describes. */
  stored?: { definitionId: string; versionId: string };
}

export function modelsOf({ db, settings, actor }: Context): Promise<WorkspaceModels> {
  return readWorkspaceModels(db.manager, settings, actor.workspaceId);
}

function factsOf(settings: Settings, set: ModelSet, model: ModelDefinition): ModelFacts {
  const { id: modelId, type = 'chat', provider: providerName } = model;
  const name = set.model(model.name)?.document === model ? model.name : null;
  const configured = whyNotConfigured(settings, providerName) === undefined;
  return { ...set.describe(model), name, modelId, providerName, type, configured };
}

export async function getModelSetup(ctx: Context): Promise<ModelSetup> {
  const { settings } = ctx;
  const { set, chosen, ...found } = await modelsOf(ctx);
  const defaultModel = found.defaultModel && factsOf(settings, set, found.defaultModel);
  const models = found.models.map(({ document }) => factsOf(settings, set, document));
  return {
    defaultModel,
    defaultChosen: chosen.chat !== null,
    defaultEmbeddingModel: models.find(({ name }) => name === chosen.embedding) ?? null,
    models,
    providers: SETTINGS_PROVIDERS.map((name) => ({
      name,
      configured: name in settings.providers,
      setting: PROVIDER_SETTINGS[name].needs,
    })),
    ready: [defaultModel, ...models].some((model) => model?.configured && model.type === 'chat'),
  };
}

/** The named model, else the workspace's default. */
export async function chooseModel(ctx: Context, name: string | null | undefined): Promise<ChosenModel> {
  const wanted = name ? await getDefinition(ctx, { kind: 'model', name }) : undefined;
  const { set, models, defaultModel } = await modelsOf(ctx);
  const document = wanted ? set.model(wanted.name)?.document : defaultModel;
  if (!document) {
    const message =
      'There is no chat model configured as the default. Choose a model, or have an admin set a default under Models.';
    throw new ForgeError('BAD_INPUT', message, { field: 'model' });
  }
  return { document, models: set, stored: models.find((each) => each.document === document) };
}
