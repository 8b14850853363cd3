import {
  describeModel,
  ForgeError,
  type ModelDefinition,
  type ModelSpec,
  type Provider,
  PROVIDER_SETTINGS,
  PROVIDERS,
} from '@forge/domain';
import type { Settings } from '@forge/host';
import { requireRole } from '../access/actors';
import { getDefinition } from '../definitions/find';
import { latestOfKinds } from '../definitions/latest';
import type { Context } from '../platform/platform';
import { defaultModelOf } from '../runs/pinning';
import { type Check, DEFAULT_MODEL, runCheck } from './checks';

export interface ModelFacts extends Omit<ModelSpec, 'id'> {
  /** Not `id`, which a client's cache would take for its identity. */
  modelId: string;
  /** Null for a default that no definition describes. */
  name: string | null;
  type: 'chat' | 'embedding';
  /** Its provider has its key or address. */
  configured: boolean;
}

export interface ModelSetup {
  defaultModel: ModelFacts | null;
  models: ModelFacts[];
  providers: { name: Provider; configured: boolean; setting: string }[];
  /** Some chat model can be used. */
  ready: boolean;
}

export interface ChosenModel {
  document: ModelDefinition;
  subject: string;
  versionId: string | null;
}

export function factsOfModel({ providers }: Settings, model: ModelDefinition): ModelFacts {
  const { name, id: modelId, type = 'chat', provider } = model;
  return { ...describeModel(model), name, modelId, type, configured: provider in providers };
}

export async function getModelSetup(ctx: Context): Promise<ModelSetup> {
  const { settings } = ctx;
  const documents = (await latestOfKinds(ctx, ['model'])).map(({ document }) => document);
  const fallback = defaultModelOf(settings, documents);
  const defaultModel = fallback && {
    ...factsOfModel(settings, fallback),
    name: documents.includes(fallback) ? fallback.name : null,
  };
  const models = documents.map((document) => factsOfModel(settings, document));
  return {
    defaultModel,
    models,
    providers: PROVIDERS.map((name) => ({
      name,
      configured: name in settings.providers,
      setting: PROVIDER_SETTINGS[name],
    })),
    ready: [defaultModel, ...models].some((model) => model?.configured && model.type === 'chat'),
  };
}

/** The named model, else the platform's default. */
export async function chooseModel(ctx: Context, name: string | null | undefined): Promise<ChosenModel> {
  const wanted = name ? await getDefinition(ctx, { kind: 'model', name }) : undefined;
  const known = await latestOfKinds(ctx, ['model']);
  const document = wanted
    ? known.find(({ id }) => id === wanted.id)?.document
    : defaultModelOf(
        ctx.settings,
        known.map((each) => each.document),
      );
  if (!document) {
    const message =
      'There is no chat model configured as the default. Choose a model, or set FORGE_AI_MODEL.';
    throw new ForgeError('BAD_INPUT', message, { field: 'model' });
  }
  const defined = known.find((each) => each.document === document);
  return { document, subject: defined?.id ?? DEFAULT_MODEL, versionId: defined?.versionId ?? null };
}

/** Makes one small call to it. */
export async function testModel(ctx: Context, name: string | null | undefined): Promise<Check> {
  requireRole(ctx.actor, 'admin');
  const { subject, versionId } = await chooseModel(ctx, name);
  return runCheck(ctx, { subject, versionId });
}
