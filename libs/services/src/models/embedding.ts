import { embed, type Embeddings, type EmbedRequest } from '@forge/clients';
import type { ModelDefinition, ModelSpec } from '@forge/domain';
import type { Account } from '../ledger/accounts';
import { makePaidCall } from '../ledger/paid-call';
import type { Platform } from '../platform/platform';
import { type ModelUser, withAvailableModel } from './availability';

/** No token is shorter than a byte, and a model may add a few of its own. */
export function embeddingTokenBound(texts: string[]): number {
  return texts.reduce((sum, text) => sum + Buffer.byteLength(text) + 8, 0);
}

export function paidEmbedding(
  platform: Platform,
  account: Account,
  model: ModelSpec,
  request: Omit<EmbedRequest, 'modelId'>,
): Promise<Embeddings> {
  return makePaidCall(platform, {
    account,
    model,
    worst: { input: embeddingTokenBound(request.texts), output: 0 },
    send: () => embed({ ...request, modelId: model.id }),
    usageOf: ({ tokens }) => (tokens === null ? null : { input: tokens, output: 0 }),
  });
}

/** Throws `ModelError` or `ModelBusy`. */
export function embedWith(
  platform: Platform,
  user: ModelUser & Account,
  model: ModelDefinition,
  request: Omit<EmbedRequest, 'modelId' | 'endpoint'>,
): Promise<Embeddings> {
  return withAvailableModel(platform, user, model, async ({ spec, open }) =>
    paidEmbedding(platform, user, spec, { ...request, endpoint: await open() }),
  );
}
