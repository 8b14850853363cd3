import { isJsonObject, type Json, type JsonObject, LIMITS, utf8Length } from '@forge/domain';
import { ModelError, replyTooLarge, reportedError } from './errors';
import { ToolCallCollector, type ToolCallDelta } from './tool-calls';
import type { Completion } from './types';

interface Delta {
  content?: Json;
  refusal?: string | null;
  tool_calls?: ToolCallDelta[] | null;
  reasoning_content?: string | null;
  reasoning_details?: JsonObject[] | null;
  extra_content?: Json;
}

/** A chunk of a stream, or a whole reply, as loosely as gateways write them. */
export interface Chunk {
  error?: Json;
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; error?: Json }[] | null;
  usage?: { prompt_tokens?: number; completion_tokens?: number; total_tokens?: number } | null;
}

/** Far above what a step may run. It only stops a stream that never ends. */
const MAX_TOOL_CALLS = 1000;

function textOf(content: Json | undefined): string {
  if (typeof content === 'string') return content;
  if (!Array.isArray(content)) return '';
  return content
    .map((part) => (isJsonObject(part) && part.type === 'text' ? textOf(part.text) : ''))
    .join('');
}

function usageOf(usage: Chunk['usage']): Completion['usage'] {
  const { prompt_tokens: input = NaN, completion_tokens: output = NaN, total_tokens: total } = usage ?? {};
  if (![input, output].every((count) => Number.isSafeInteger(count) && count >= 0) || input + output === 0) {
    return null;
  }
  // Gemini counts its reasoning in the total alone.
  return { input, output: Math.max(output, Number.isSafeInteger(total) ? Number(total) - input : 0) };
}

/** Builds a completion from its chunks. */
export class Reply {
  private readonly calls = new ToolCallCollector();
  private readonly echo: JsonObject = {};
  private readonly reasoningDetails: JsonObject[] = [];
  private text = '';
  /** The first half of a surrogate pair whose second is in the next chunk. */
  private held = '';
  private refusal = '';
  private bytes = 0;
  private usage: Completion['usage'] = null;
  private finishReason: string | undefined;

  constructor(private readonly onText: (delta: string) => void) {}

  get finished(): boolean {
    return this.finishReason !== undefined;
  }

  add(chunk: Chunk | Chunk[] | null): void {
    if (Array.isArray(chunk)) return chunk.forEach((each) => this.add(each));
    const choice = chunk?.choices?.[0];
    const error = chunk?.error ?? choice?.error;
    if (error) throw reportedError({ error });
    this.usage = usageOf(chunk?.usage) ?? this.usage;
    if (choice?.delta) this.addDelta(choice.delta);
    else if (choice?.message && this.bytes === 0) {
      const calls = choice.message.tool_calls?.map((call, index) => ({ ...call, index }));
      this.addDelta({ ...choice.message, tool_calls: calls });
      this.finishReason = 'stop';
    }
    this.finishReason = choice?.finish_reason || this.finishReason;
  }

  completion(): Completion {
    if (!this.finished || this.finishReason === 'error') {
      throw new ModelError("The model's reply broke off before it was finished", { transient: true });
    }
    if (this.refusal) throw new ModelError(`The model declined to answer: ${this.refusal}`);
    if (this.finishReason === 'content_filter')
      throw new ModelError("The provider's content filter stopped the reply");
    this.emit(this.held);
    const truncated = this.finishReason === 'length' || this.finishReason === 'max_tokens';
    if (this.reasoningDetails.length > 0) this.echo.reasoning_details = this.reasoningDetails;
    return {
      text: this.text,
      toolCalls: this.calls.finish(truncated),
      ...(Object.keys(this.echo).length > 0 && { echo: this.echo }),
      usage: this.usage,
      truncated,
    };
  }

  private addDelta(delta: Delta): void {
    const text = textOf(delta.content);
    this.grow(utf8Length(text + (delta.refusal ?? '') + (delta.reasoning_content ?? '')));
    const pending = this.held + text;
    this.held = /[\ud800-\udbff]/.test(pending.slice(-1)) ? pending.slice(-1) : '';
    this.emit(pending.slice(0, pending.length - this.held.length));

    this.refusal += delta.refusal ?? '';
    if (typeof delta.reasoning_content === 'string') {
      this.echo.reasoning_content = textOf(this.echo.reasoning_content) + delta.reasoning_content;
    }
    if (delta.extra_content) this.echo.extra_content = delta.extra_content;
    for (const detail of delta.reasoning_details ?? []) this.addReasoning(detail);
    for (const call of delta.tool_calls ?? []) {
      this.grow(this.calls.add(call));
      if (this.calls.count > MAX_TOOL_CALLS) {
        throw new ModelError(`The model asked for more than ${MAX_TOOL_CALLS} tool calls at once`);
      }
    }
  }

  /** OpenRouter streams a block of reasoning in pieces, and checks its signature against the whole. */
  private addReasoning(detail: JsonObject): void {
    const field = detail.type === 'reasoning.summary' ? 'summary' : 'text';
    this.grow(textOf(detail[field] ?? detail.data).length + 1);
    const last = this.reasoningDetails.at(-1);
    if (!last || last.type !== detail.type || last.index !== detail.index || 'data' in detail) {
      this.reasoningDetails.push(detail);
      return;
    }
    const given = Object.fromEntries(Object.entries(detail).filter(([, value]) => value));
    Object.assign(last, given, { [field]: textOf(last[field]) + textOf(detail[field]) });
  }

  private emit(text: string): void {
    if (text === '') return;
    const clean = text.toWellFormed();
    this.text += clean;
    this.onText(clean);
  }

  private grow(bytes: number): void {
    this.bytes += bytes;
    if (this.bytes > LIMITS.valueBytes) throw replyTooLarge();
  }
}
