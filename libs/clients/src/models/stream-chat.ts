import { formatDuration, type Json, LIMITS, parseJsonText } from '@forge/domain';
import OpenAI, { APIError } from 'openai';
import { Stream } from 'openai/core/streaming';
import { LONGEST_TIMER_MS } from '../limits';
import { exceededSize, neverConnected, patientFetch, reasonOf, redacted } from '../network';
import { gistOf, ModelError, replyTooLarge, reportedError, statusError } from './errors';
import { type Chunk, Reply } from './reply';
import { requestBody, requestHeaders } from './request-body';
import type { ChatMessage, Completion, Endpoint, ModelSpec, ToolSpec } from './types';

export interface ChatRequest {
  endpoint: Endpoint;
  model: ModelSpec;
  messages: ChatMessage[];
  tools: ToolSpec[];
  /** Default: the model's own limit, if it has one. */
  maxOutputTokens?: number;
  signal: AbortSignal;
  onText: (delta: string) => void;
  /** The longest silence to sit through. Default: 10 minutes, as reasoning models think before they write. */
  idleTimeoutMs?: number;
}

const IDLE_TIMEOUT_MS = 600_000;

/** A stream spends far more bytes on framing than on the reply. */
const fetchModel = patientFetch({ maxResponseSize: 16 * LIMITS.valueBytes });

/**
 * The client adds headers from OPENAI_* variables to every request, so only those that are meant are sent. It
 * also drops error bodies that are not shaped like OpenAI's, so each failure is handed over as it happened.
 */
function clientFor({ baseUrl, apiKey }: Endpoint, onFailure: (failure: ModelError) => void): OpenAI {
  const headers = requestHeaders(apiKey);
  return new OpenAI({
    baseURL: baseUrl,
    apiKey: 'set-in-fetch',
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    logLevel: 'off',
    fetch: async (url, init) => {
      try {
        const response = await fetchModel(url as string, { ...init, headers });
        if (response.ok) return response;
        throw statusError(response, await response.text().catch(() => ''));
      } catch (error) {
        onFailure(asModelError(error));
        throw error;
      }
    },
  });
}

async function chunksOf(
  response: Response,
  stop: AbortController,
  client: OpenAI,
): Promise<AsyncIterable<Chunk> | Chunk[]> {
  if (response.headers.get('content-type')?.includes('text/event-stream')) {
    return Stream.fromSSEResponse<Chunk>(response, stop, client);
  }
  const body = await response.text();
  if (/^\s*(data)?:/.test(body)) return Stream.fromSSEResponse<Chunk>(new Response(body), stop, client);
  const whole = parseJsonText(body);
  if (!/"(choices|error)"/.test(body) || whole === undefined) {
    throw new ModelError(
      `The model provider did not answer with a chat completion, so check its base URL. It sent: ${gistOf(body) || 'nothing'}`,
      { transient: body === '' },
    );
  }
  return [whole as Chunk];
}

function asModelError(error: unknown): ModelError {
  if (error instanceof ModelError) return error;
  if (error instanceof APIError && error.error) return reportedError({ error: error.error as Json });
  if (exceededSize(error)) return replyTooLarge();
  return neverConnected(error)
    ? new ModelError(`Cannot reach the model provider: ${reasonOf(error)}`, {
        transient: true,
        refused: true,
      })
    : new ModelError(`The model's reply broke off: ${reasonOf(error)}`, { transient: true });
}

/** One call to a model, never retried here. Throws `ModelError`, or the signal's reason once it is aborted. */
export async function streamChat(request: ChatRequest): Promise<Completion> {
  const { endpoint, model, messages, tools, signal, idleTimeoutMs = IDLE_TIMEOUT_MS } = request;
  signal.throwIfAborted();
  if (tools.length > 0 && !model.toolCalling) {
    throw new ModelError(`The model ${model.id} cannot call tools`, { refused: true });
  }

  const stop = new AbortController();
  const abort = (): void => stop.abort();
  signal.addEventListener('abort', abort);
  let failure: ModelError | undefined;
  const idle = setTimeout(() => {
    failure ??= new ModelError(`The model sent nothing for ${formatDuration(idleTimeoutMs)}`, {
      transient: true,
    });
    abort();
  }, idleTimeoutMs);

  const reply = new Reply(request.onText);
  try {
    const body = requestBody(model, messages, tools, request.maxOutputTokens ?? model.maxOutputTokens);
    try {
      const client = clientFor(endpoint, (cause) => (failure ??= cause));
      const response = await client.chat.completions.create(body, { signal: stop.signal }).asResponse();
      for await (const chunk of await chunksOf(response, stop, client)) {
        idle.refresh();
        reply.add(chunk);
      }
    } catch (error) {
      // After the finish, a broken stream costs only the usage.
      if (!reply.finished || error instanceof ModelError) throw error;
    }
    signal.throwIfAborted();
    return reply.completion();
  } catch (error) {
    signal.throwIfAborted();
    failure ??= asModelError(error);
    throw new ModelError(redacted(failure.message, [endpoint.apiKey]), failure);
  } finally {
    clearTimeout(idle);
    signal.removeEventListener('abort', abort);
    abort();
  }
}
