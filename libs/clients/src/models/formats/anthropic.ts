import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type {
  ContentBlock,
  MessageDeltaUsage,
  RawContentBlockDelta,
  RawMessageDeltaEvent,
  RawMessageStreamEvent,
} from '@anthropic-ai/sdk/resources/messages';
import { isJsonObject, type Json, type JsonObject, parseJsonText } from '@forge/domain';
import { LONGEST_TIMER_MS } from '../../limits';
import { send } from '../connection';
import { notTheApi, reportedError } from '../errors';
import { asModelError } from '../explain';
import type { Ending, Reply } from '../reply';
import { anthropicRequest } from './anthropic-request';
import type { WireCall, WireFormat } from './wire-format';

/** The last version of the API that takes `temperature` and `top_p`. */
export const OLDER_VERSION = '2023-06-01';

function endingOf({
  stop_reason: reason,
  stop_details: details,
}: RawMessageDeltaEvent.Delta): Ending | undefined {
  if (!reason) return undefined;
  if (['end_turn', 'tool_use', 'stop_sequence'].includes(reason)) return { kind: 'whole' };
  if (reason === 'max_tokens' || reason === 'model_context_window_exceeded') return { kind: 'cut' };
  return reason === 'refusal'
    ? { kind: 'declined', why: details?.explanation ?? '' }
    : { kind: 'unknown', reason };
}

class EventReader {
  private readonly blocks = new Map<number, ContentBlock>();
  private readonly inputs = new Map<number, string>();
  private usage?: Partial<MessageDeltaUsage>;

  constructor(private readonly reply: Reply) {}

  add(event: RawMessageStreamEvent): void {
    if (event.type === 'message_start') this.usage = event.message.usage;
    else if (event.type === 'content_block_start') this.open(event.index, event.content_block);
    else if (event.type === 'content_block_delta') this.extend(event.index, event.delta);
    else if (event.type === 'message_delta') this.finish(event);
  }

  private open(index: number, block: ContentBlock): void {
    this.blocks.set(index, block);
    this.reply.count(block.type === 'redacted_thinking' ? block.data.length : 1);
    if (block.type === 'text') this.reply.addText(block.text);
  }

  private extend(index: number, delta: RawContentBlockDelta): void {
    const block = this.blocks.get(index);
    if (delta.type === 'text_delta' && block?.type === 'text') {
      block.text += delta.text;
      this.reply.addText(delta.text);
    } else if (delta.type === 'thinking_delta' && block?.type === 'thinking') {
      this.reply.addReasoning(block.thinking ? delta.thinking : `\n\n${delta.thinking}`);
      block.thinking += delta.thinking;
    } else if (delta.type === 'signature_delta' && block?.type === 'thinking') {
      block.signature = delta.signature;
    } else if (delta.type === 'input_json_delta') {
      this.reply.count(delta.partial_json.length);
      this.inputs.set(index, (this.inputs.get(index) ?? '') + delta.partial_json);
    }
  }

  private finish({ delta, usage: latest }: RawMessageDeltaEvent): void {
    const { reply } = this;
    const count = (
      name: 'input_tokens' | 'cache_read_input_tokens' | 'cache_creation_input_tokens',
    ): number => latest?.[name] ?? this.usage?.[name] ?? 0;
    const [cachedInput, cacheWrite] = [
      count('cache_read_input_tokens'),
      count('cache_creation_input_tokens'),
    ];
    // Its input is only what came after the cache.
    const input = count('input_tokens') + cachedInput + cacheWrite;
    reply.setUsage({ input, output: latest?.output_tokens, cachedInput, cacheWrite });
    if (reply.ending) return;
    reply.ending = endingOf(delta);
    if (!reply.ending) return;

    const signed: JsonObject[] = [];
    for (const [index, block] of this.blocks) {
      if (block.type === 'tool_use') {
        const { type, id, name } = block;
        const args = this.inputs.get(index) || JSON.stringify(block.input ?? {});
        reply.addCall({ index, id, function: { name, arguments: args } });
        const parsed = parseJsonText(args);
        signed.push({ type, id, name, input: isJsonObject(parsed) ? parsed : {} });
      } else if (block.type === 'text' && block.text.trim()) signed.push({ type: 'text', text: block.text });
      else if (block.type === 'thinking' || block.type === 'redacted_thinking') signed.push({ ...block });
    }
    if (signed.some(({ type }) => type === 'thinking' || type === 'redacted_thinking')) reply.signed = signed;
  }
}

/** The SDK adds headers from ANTHROPIC_* variables to every request, so only its version is passed on. */
async function post(
  { endpoint, params, signal }: WireCall,
  { body, headers }: RequestInit,
): Promise<Response> {
  const samples = (params.temperature ?? params.topP) !== undefined;
  const version = (!samples && new Headers(headers).get('anthropic-version')) || OLDER_VERSION;
  const response = await send(endpoint, {
    path: 'messages',
    body: body as string,
    headers: { 'anthropic-version': version },
    signal,
  });
  if (response.streams) return new Response(Readable.toWeb(response.body) as ReadableStream);
  throw notTheApi('a stream of a message', await text(response.body));
}

/** Anthropic's Messages API, through its own SDK. */
export const anthropic: WireFormat = async (call, reply) => {
  // It is large, and most installations never need it.
  const { Anthropic, APIError } = await import('@anthropic-ai/sdk');
  // The SDK wraps or replaces what its fetch throws.
  let failure: Error | undefined;
  const client = new Anthropic({
    baseURL: call.endpoint.baseUrl,
    apiKey: 'set-when-sent',
    authToken: null,
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    streamIdleTimeout: null,
    openTelemetry: false,
    logLevel: 'off',
    fetch: (_url, init = {}) =>
      post(call, init).catch((error: unknown) => Promise.reject((failure = asModelError(error)))),
  });
  const reader = new EventReader(reply);
  try {
    for await (const event of await client.messages.create(anthropicRequest(call), { signal: call.signal })) {
      call.onEvent();
      reader.add(event);
    }
  } catch (error) {
    throw failure ?? (error instanceof APIError && error.error ? reportedError(error.error as Json) : error);
  }
};
