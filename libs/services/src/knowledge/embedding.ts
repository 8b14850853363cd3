import { embed, type Embeddings, ModelError } from '@forge/clients';
import { type ModelDefinition, PROVIDER_SETTINGS } from '@forge/domain';
import type { Settings } from '@forge/host';

/** Throws `ModelError`. */
export async function embedWith(
  { providers }: Settings,
  { provider, id }: ModelDefinition,
  request: { texts: string[]; timeoutMs: number; signal?: AbortSignal },
): Promise<Embeddings> {
  const settings = providers[provider];
  if (settings) return embed({ ...request, endpoint: { provider, ...settings }, modelId: id });
  throw new ModelError(
    `The model ${id} is served by ${provider}: set ${PROVIDER_SETTINGS[provider]} and restart Forge.`,
    { refused: true },
  );
}
