import { childOf, formatDuration, type Json, LIMITS } from '@forge/domain';
import { neverConnected, patientFetch, reasonOf, redacted } from '../network';
import { gistOf, ModelError, statusError } from './errors';
import { requestHeaders } from './request-body';
import type { Endpoint } from './types';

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

const fetchModel = patientFetch({ maxResponseSize: LIMITS.valueBytes });

function isVector(value: Json | undefined): value is number[] {
  return Array.isArray(value) && value.length > 0 && value.every((part) => typeof part === 'number');
}

function readEmbeddings(body: string, count: number): Embeddings {
  const reply = body.trimStart().startsWith('{') ? (JSON.parse(body) as Json) : undefined;
  const data = childOf(reply, 'data');
  const vectors = (Array.isArray(data) ? data : [])
    .toSorted((a, b) => Number(childOf(a, 'index') ?? 0) - Number(childOf(b, 'index') ?? 0))
    .map((entry) => childOf(entry, 'embedding'))
    .filter(isVector);
  if (vectors.length !== count || vectors.some(({ length }) => length !== vectors[0]?.length)) {
    throw new ModelError(
      `The model provider did not answer with ${count} embeddings. It sent: ${gistOf(body).slice(0, 200)}`,
    );
  }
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
  const { baseUrl, apiKey } = endpoint;
  const late = AbortSignal.timeout(timeoutMs);
  try {
    const response = await fetchModel(`${baseUrl.replace(/\/$/, '')}/embeddings`, {
      method: 'POST',
      headers: requestHeaders(apiKey),
      body: JSON.stringify({ model: modelId, input: texts }),
      signal: AbortSignal.any(signal ? [signal, late] : [late]),
    });
    const body = await response.text();
    if (!response.ok) throw statusError(response, body);
    return readEmbeddings(body, texts.length);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof ModelError) throw new ModelError(redacted(error.message, [apiKey]), error);
    const reason = late.aborted ? `no answer in ${formatDuration(timeoutMs)}` : reasonOf(error);
    throw new ModelError(`Cannot reach the model provider: ${reason}`, {
      transient: true,
      refused: neverConnected(error),
    });
  }
}
