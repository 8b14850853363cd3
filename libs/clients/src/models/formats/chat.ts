import { isJsonObject, type Json, type JsonObject } from '@forge/domain';
import { ModelError, reportedError } from '../errors';
import type { Ending, Reply } from '../reply';
import type { ToolCallDelta } from '../tool-calls';
import { chatRequest } from './chat-request';
import { postForEvents } from './events';
import type { WireFormat } from './wire-format';

interface Delta {
  content?: Json;
  refusal?: string | null;
  tool_calls?: ToolCallDelta[] | null;
  reasoning?: Json;
  reasoning_content?: Json;
  reasoning_details?: JsonObject[] | null;
  extra_content?: Json;
}

/** A chunk of a stream, or a whole reply, as loosely as gateways write them. */
interface Chunk {
  error?: Json;
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; error?: Json }[] | null;
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    total_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
    /** DeepSeek's and LiteLLM's names. */
    prompt_cache_hit_tokens?: number;
    cache_creation_input_tokens?: number;
  } | null;
}

function endingOf(reason: string): Ending {
  if (
    /^(stop|stop_sequence|end_turn|eos|eos_token|complete|tool_calls?|tool_use|function_call)$/i.test(reason)
  )
    return { kind: 'whole' };
  if (/^(length|model_length|max_tokens)$/i.test(reason)) return { kind: 'cut' };
  if (reason === 'error')
    throw new ModelError('unavailable', "The model's reply broke off before it was finished");
  return reason === 'content_filter' ? { kind: 'filtered' } : { kind: 'unknown', reason };
}

/** Content is text, or a list of parts of which Mistral's `thinking` holds a list again. */
function textOf(content: Json | undefined, type: 'text' | 'thinking' = 'text'): string {
  if (typeof content === 'string') return type === 'text' ? content : '';
  if (!Array.isArray(content)) return '';
  return content.map((part) => (isJsonObject(part) && part.type === type ? textOf(part[type]) : '')).join('');
}

class ChunkReader {
  private refusal = '';

  constructor(private readonly reply: Reply) {}

  add(chunk: Chunk | Chunk[] | null): void {
    const { reply } = this;
    if (Array.isArray(chunk)) return chunk.forEach((each) => this.add(each));
    const choice = chunk?.choices?.[0];
    const error = chunk?.error ?? choice?.error;
    if (error) throw reportedError({ error });
    if (chunk?.usage) this.addUsage(chunk.usage);
    let reason = choice?.finish_reason;
    if (choice?.delta) this.addDelta(choice.delta);
    else if (choice?.message && !reply.hasBegun) {
      const calls = choice.message.tool_calls?.map((call, index) => ({ ...call, index }));
      this.addDelta({ ...choice.message, tool_calls: calls });
      reason ||= 'stop';
    }
    // Some gateways close every stream with a second reason, "stop", whatever the first was.
    if (reason && (reply.ending?.kind ?? 'whole') === 'whole')
      reply.ending = this.refusal ? { kind: 'declined', why: this.refusal } : endingOf(reason);
  }

  private addUsage(usage: NonNullable<Chunk['usage']>): void {
    const {
      prompt_tokens: input = NaN,
      completion_tokens: output = NaN,
      prompt_tokens_details: details,
    } = usage;
    this.reply.setUsage({
      input,
      // Gemini counts its reasoning in the total alone.
      output: output < 0 ? output : Math.max(output, (usage.total_tokens ?? 0) - input),
      cachedInput: details?.cached_tokens ?? usage.prompt_cache_hit_tokens,
      cacheWrite: details?.cache_write_tokens ?? usage.cache_creation_input_tokens,
    });
  }

  private addDelta(delta: Delta): void {
    const { reply } = this;
    // A server that has both names sends the same words under each.
    const field = typeof delta.reasoning_content === 'string' ? 'reasoning_content' : 'reasoning';
    const thought = textOf(delta[field]);
    reply.addReasoning(thought || textOf(delta.content, 'thinking'));
    reply.addText(textOf(delta.content));
    reply.count(delta.refusal?.length ?? 0);
    this.refusal += delta.refusal ?? '';

    if (thought || field === 'reasoning_content')
      (reply.echo ??= {})[field] = textOf(reply.echo[field]) + thought;
    if (delta.extra_content) (reply.echo ??= {}).extra_content = delta.extra_content;
    for (const detail of delta.reasoning_details ?? []) this.addDetail(detail);
    for (const call of delta.tool_calls ?? []) reply.addCall(call);
  }

  /** OpenRouter streams a block of reasoning in pieces, and checks its signature against the whole. */
  private addDetail(detail: JsonObject): void {
    const details = ((this.reply.echo ??= {}).reasoning_details ??= []) as JsonObject[];
    const field = detail.type === 'reasoning.summary' ? 'summary' : 'text';
    this.reply.count(textOf(detail[field] ?? detail.data).length + 1);
    const last = details.at(-1);
    if (!last || last.type !== detail.type || last.index !== detail.index || 'data' in detail) {
      details.push(detail);
      return;
    }
    const given = Object.fromEntries(Object.entries(detail).filter(([, value]) => value));
    Object.assign(last, given, { [field]: textOf(last[field]) + textOf(detail[field]) });
  }
}

/** Chat Completions, as OpenAI and the many servers that follow it speak it. */
export const chat: WireFormat = async (call, reply) => {
  const reader = new ChunkReader(reply);
  const chunks = postForEvents<Chunk | Chunk[] | null>(call, {
    path: 'chat/completions',
    body: chatRequest(call),
    wanted: 'a chat completion',
    isReply: /"(choices|error)"/,
  });
  for await (const chunk of chunks) reader.add(chunk);
};
