import { childOf, isJsonObject, type Json, type JsonObject, LIMITS, type ListedModel } from '@forge/domain';
import { exchangeJson } from './connection';
import { OLDER_VERSION } from './formats/anthropic';
import type { Endpoint } from './types';

const MOST_LISTED = 2000;
const EMBEDS = /embed|\b(bge|gte|e5)-|minilm|mpnet/i;

/** OpenRouter lists USD per token, as text, and -1 for a price that varies. */
function priceIn(pricing: Json | undefined): ListedModel['price'] {
  const [input, output, cachedInput, cacheWrite] = [
    'prompt',
    'completion',
    'input_cache_read',
    'input_cache_write',
  ].map((name) => {
    const rate = childOf(pricing, name);
    return typeof rate === 'string' && Number(rate) >= 0
      ? Number((Number(rate) * 1e6).toPrecision(10))
      : undefined;
  });
  return input === undefined || output === undefined ? undefined : { input, cachedInput, cacheWrite, output };
}

function listed(entry: JsonObject): ListedModel[] {
  const { id } = entry;
  if (typeof id !== 'string' || id === '' || id.length > 200) return [];
  // As OpenRouter, Anthropic, vLLM and Groq name it.
  const window =
    entry.context_length ?? entry.max_input_tokens ?? entry.max_model_len ?? entry.context_window;
  const contextWindow =
    typeof window === 'number' && Number.isSafeInteger(window) && window > 0 ? window : undefined;
  return [{ id, type: EMBEDS.test(id) ? 'embedding' : 'chat', contextWindow, price: priceIn(entry.pricing) }];
}

/** The models that a provider offers, by id. Throws `ModelError`, or the signal's reason once it is aborted. */
export function listModels(endpoint: Endpoint, signal: AbortSignal): Promise<ListedModel[]> {
  const request =
    endpoint.api === 'anthropic'
      ? { path: 'models?limit=1000', headers: { 'anthropic-version': OLDER_VERSION } }
      : { path: 'models' };
  return exchangeJson(
    endpoint,
    { ...request, timeoutMs: LIMITS.checkMs, signal, wanted: 'a list of models' },
    (reply) => {
      const data = childOf(reply, 'data');
      // Ollama has null there until a model is pulled.
      if (data === null) return [];
      if (!Array.isArray(data)) return undefined;
      const byId = new Map(
        data
          .filter(isJsonObject)
          .flatMap(listed)
          .map((model) => [model.id, model]),
      );
      return [...byId.values()].sort((a, b) => a.id.localeCompare(b.id)).slice(0, MOST_LISTED);
    },
  );
}
