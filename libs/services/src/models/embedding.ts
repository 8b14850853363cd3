import { embed, type Embeddings } from '@forge/clients';
import type { ModelDefinition } from '@forge/domain';
import type { Platform } from '../platform/platform';
import { type ModelUser, withAvailableModel } from './availability';

/** Throws `ModelError` or `ModelBusy`. */
export function embedWith(
  platform: Platform,
  user: ModelUser,
  model: ModelDefinition,
  request: { texts: string[]; timeoutMs: number; signal?: AbortSignal },
): Promise<Embeddings> {
  return withAvailableModel(platform, user, model, async ({ open }) =>
    embed({ ...request, endpoint: await open(), modelId: model.id }),
  );
}
