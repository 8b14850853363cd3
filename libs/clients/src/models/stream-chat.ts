import {
  formatDuration,
  type JsonObject,
  LIMITS,
  makerAt,
  type ModelParams,
  type ProviderApi,
} from '@forge/domain';
import { ModelError } from './errors';
import { asModelError, explained } from './explain';
import { anthropic } from './formats/anthropic';
import { chat } from './formats/chat';
import { responses } from './formats/responses';
import type { PreparedCall, WireFormat } from './formats/wire-format';
import { unwrapped, withinToolLimit } from './many-tools';
import { messagesFor, withoutReasoning } from './messages';
import { Quirks } from './quirks';
import { Reply } from './reply';
import { leastInputTokens } from './tokens';
import { withPlainSchema } from './tool-schema';
import type { ChatMessage, Completion, Endpoint, ModelSpec, ReplySoFar, ToolSpec } from './types';

export interface ChatRequest {
  endpoint: Endpoint;
  model: ModelSpec;
  messages: ChatMessage[];
  tools: ToolSpec[];
  params?: ModelParams;
  /** Providers that can are asked to hold the reply to it. The caller still has to check. */
  schema?: JsonObject;
  /** Default: the model's own limit, if it has one. */
  maxOutputTokens?: number;
  signal: AbortSignal;
  onText: (delta: string) => void;
  /** The longest silence to sit through. Default: 10 minutes, as reasoning models think before they write. */
  idleTimeoutMs?: number;
}

const FORMATS: Record<ProviderApi, WireFormat> = { chat, responses, anthropic };
const IDLE_TIMEOUT_MS = 600_000;
/** No window is smaller, so a count below this is not a cut but a server that does not count. */
const SMALLEST_WINDOW = 1000;
/** Made once, as every call ends with it and an error's stack is dear. */
const HUNG_UP = new Error('The call was ended');
const WITHOUT_REASONING =
  'Reasoning was turned off, since this model takes tools on Chat Completions only without it. A provider with `api: responses` has both.';

function authorOf({ endpoint, model }: ChatRequest): string {
  return `${endpoint.provider}/${model.id}`;
}

function prepare(request: ChatRequest, quirks: Quirks): PreparedCall {
  const { endpoint, model, params = {}, schema } = request;
  const messages = messagesFor(authorOf(request), request.messages).map((message) =>
    message.role === 'assistant' && quirks.has('staleReasoning') ? withoutReasoning(message) : message,
  );
  const offer = { messages, tools: request.tools.map(withPlainSchema) };
  const needed = endpoint.api === 'anthropic' ? LIMITS.longestOutputTokens : undefined;
  const limit = request.maxOutputTokens ?? model.maxOutputTokens ?? needed;
  // Some servers would keep a model from calling tools, or from saying more than `{}`, to hold it to a schema.
  const canHold = offer.tools.length === 0 && schema?.type === 'object' && 'properties' in schema;
  return {
    ...(endpoint.api === 'chat' ? withinToolLimit(offer) : offer),
    endpoint,
    modelId: model.id,
    params,
    schema: canHold && !quirks.has('noResponseFormat') ? schema : undefined,
    maxOutputTokens: limit && (model.maxOutputTokens ? limit : Math.min(limit, quirks.outputLimit)),
    hasQuirk: (quirk) => quirks.has(quirk),
  };
}

/** Ollama drops what does not fit its window and answers as if nothing were missing. Only its count shows it. */
function requireAllRead({ endpoint, messages }: PreparedCall, reply: Reply): void {
  const read = reply.soFar().usage?.input ?? 0;
  if (read < SMALLEST_WINDOW || makerAt(endpoint.baseUrl)) return;
  const sent = leastInputTokens(messages);
  if (read >= sent * 0.9) return;
  throw new ModelError(
    'tooLong',
    `The server read only ${read} tokens of a prompt that has over ${sent}, and dropped the rest. Give it a larger ` +
      "window (in Ollama, OLLAMA_CONTEXT_LENGTH), and state that as the model's `contextWindow`.",
  );
}

/** Of a model whose reasoning has no opening tag, a reply that never reached the closing one is all reasoning. */
function asUnfinishedThought(partial: ReplySoFar): ReplySoFar {
  return partial.reasoning ? partial : { ...partial, text: '', reasoning: partial.text };
}

async function sendOnce(request: ChatRequest, call: PreparedCall, reply: Reply): Promise<Completion> {
  const { signal, idleTimeoutMs = IDLE_TIMEOUT_MS } = request;
  const stop = new AbortController();
  const abort = (): void => stop.abort(HUNG_UP);
  signal.addEventListener('abort', abort);
  let silence: ModelError | undefined;
  const idle = setTimeout(() => {
    silence = new ModelError('unavailable', `The model sent nothing for ${formatDuration(idleTimeoutMs)}`);
    abort();
  }, idleTimeoutMs);

  try {
    const live = { ...call, signal: stop.signal, onEvent: () => void idle.refresh() };
    await FORMATS[call.endpoint.api](live, reply).catch((error: unknown) => {
      // After the end, a broken stream costs only the usage.
      if (!reply.ending || error instanceof ModelError) throw error;
    });
    signal.throwIfAborted();
    requireAllRead(call, reply);
    return reply.completion();
  } catch (error) {
    signal.throwIfAborted();
    const { fault, message, details } = (!reply.ending && silence) || asModelError(error);
    const partial = reply.soFar();
    // OpenAI reports an overflow inside a stream that began with 200, and Anthropic an overload.
    const gaveOnlyAnError = details.answer && !reply.hasBegun && !partial.usage;
    if (details.refused || gaveOnlyAnError)
      throw new ModelError(fault, message, { ...details, refused: true });
    const brokeOff = fault === 'unavailable' && reply.hasBegun;
    throw new ModelError(brokeOff ? 'brokenOff' : fault, message, {
      ...details,
      partial: call.hasQuirk('thinksUntagged') ? asUnfinishedThought(partial) : partial,
    });
  } finally {
    clearTimeout(idle);
    signal.removeEventListener('abort', abort);
    abort();
  }
}

/**
 * One call to a model, in its provider's wire format. Nothing that may have been paid for is sent again here.
 * Throws `ModelError` unless the reply is whole, or the signal's reason once it is aborted.
 */
export async function streamChat(request: ChatRequest): Promise<Completion> {
  const { endpoint, model, tools, signal } = request;
  if (tools.length > 0 && !model.toolCalling)
    throw new ModelError('rejected', `The model ${model.id} cannot call tools`, { refused: true });

  const quirks = new Quirks(`${endpoint.api} ${endpoint.baseUrl} ${model.id}`);
  for (;;) {
    signal.throwIfAborted();
    const call = prepare(request, quirks);
    // Until such a model has finished, its reasoning cannot be told from its answer.
    const reply = new Reply(quirks.has('thinksUntagged') ? () => undefined : request.onText);
    try {
      const completion = await sendOnce(request, call, reply);
      const cannotReason =
        tools.length > 0 && quirks.has('toolsWithoutReasoning') && !call.params.reasoningEffort;
      return {
        ...completion,
        toolCalls: completion.toolCalls.map(unwrapped),
        by: authorOf(request),
        ...(cannotReason && { notes: [WITHOUT_REASONING] }),
      };
    } catch (error) {
      if (!(error instanceof ModelError) || signal.aborted) throw error;
      if (!quirks.learnFrom(error, call, model.maxOutputTokens === null))
        throw explained(error, endpoint, call.params);
    } finally {
      if (reply.thoughtUntagged) quirks.remember('thinksUntagged');
    }
  }
}
