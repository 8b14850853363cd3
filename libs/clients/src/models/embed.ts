import { childOf, type Json } from '@forge/domain';
import { exchangeJson } from './connection';
import { ModelError } from './errors';
import type { Endpoint } from './types';

/** Texts in one request. Hugging Face's server takes no more. */
export const EMBEDDING_BATCH = 32;

export interface EmbedRequest {
  endpoint: Endpoint;
  modelId: string;
  texts: string[];
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface Embeddings {
  /** In the order of the texts, and all of one length. */
  vectors: number[][];
  /** Null when the provider did not say. */
  tokens: number | null;
}

function isVector(value: Json | undefined): value is number[] {
  return Array.isArray(value) && value.length > 0 && value.every((part) => typeof part === 'number');
}

function readEmbeddings(reply: Json | undefined, count: number): Embeddings | undefined {
  const data = childOf(reply, 'data');
  const vectors = (Array.isArray(data) ? data : [])
    .toSorted((a, b) => Number(childOf(a, 'index') ?? 0) - Number(childOf(b, 'index') ?? 0))
    .map((entry) => childOf(entry, 'embedding'))
    .filter(isVector);
  if (vectors.length !== count || vectors.some(({ length }) => length !== vectors[0]?.length))
    return undefined;
  const tokens = childOf(childOf(reply, 'usage'), 'prompt_tokens');
  return { vectors, tokens: typeof tokens === 'number' ? tokens : null };
}

/** One call, never retried here. Throws `ModelError`, or the signal's reason once it is aborted. */
export async function embed({
  endpoint,
  modelId,
  texts,
  timeoutMs,
  signal,
}: EmbedRequest): Promise<Embeddings> {
  if (endpoint.api === 'anthropic') {
    const message = `Anthropic's API has no embeddings. Give the model ${modelId} another provider.`;
    throw new ModelError('rejected', message, { refused: true });
  }
  const body = JSON.stringify({ model: modelId, input: texts });
  const wanted = `${texts.length} embeddings`;
  return exchangeJson(endpoint, { path: 'embeddings', body, timeoutMs, signal, wanted }, (reply) =>
    readEmbeddings(reply, texts.length),
  );
}
