import { refuseTool, refuseUnanswered, refuseUnknown, signatureOf } from './rules';
import { halves, type ModelRequest, type Refusal, type StandIn, type WireMessage } from './script';

const FIELDS = 'model max_tokens system messages stream tools thinking output_config cache_control';
const SAMPLING_VERSION = '2023-06-01';

function messagesOf({ role, content }: any): WireMessage[] {
  return content.flatMap((block: any): WireMessage[] => {
    if (block.type === 'tool_result')
      return [{ role: 'tool', tool_call_id: block.tool_use_id, content: block.content }];
    if (block.type === 'text') return [{ role, content: block.text }];
    if (block.type !== 'tool_use') return [];
    const call = { id: block.id, function: { name: block.name, arguments: JSON.stringify(block.input) } };
    return [{ role, content: null, tool_calls: [call] }];
  });
}

/** A block of thinking is bound to its model and its system prompt. */
function sign({ model, system }: ModelRequest, thinking: string): string {
  return signatureOf(model, system, thinking);
}

function refuseBlock(block: any, request: ModelRequest): Refusal | undefined {
  if (block.type === 'text' && block.text.trim() === '')
    return { message: 'text content blocks must be non-empty' };
  if (block.type === 'tool_use' && !/^[\w-]+$/.test(block.id))
    return { message: 'tool_use.id: String should match pattern' };
  if (block.type !== 'thinking') return undefined;
  if (block.cache_control) return { message: 'thinking.cache_control: Extra inputs are not permitted' };
  return block.signature === sign(request, block.thinking)
    ? undefined
    : { message: 'Invalid `signature` in `thinking` block' };
}

/** Anthropic's Messages API. A model with `opus-4-1` in its id writes at most 32,000 tokens. */
export const anthropic: StandIn = {
  api: 'anthropic',
  read: (body) => ({
    messages: [
      ...(body.system ?? []).map(({ text }: any) => ({ role: 'system', content: text })),
      ...body.messages.flatMap(messagesOf),
    ],
    tools: (body.tools ?? []).map((tool: any) => tool.name),
  }),
  errorBody: ({ message }) => ({ type: 'error', error: { type: 'invalid_request_error', message } }),

  refuse(request) {
    const { body, headers, model, messages } = request;
    const version = headers['anthropic-version'];
    if (!version) return { message: 'anthropic-version: header is required' };
    if (!Number.isInteger(body.max_tokens)) return { message: 'max_tokens: Field required' };
    if (model.includes('opus-4-1') && body.max_tokens > 32_000)
      return {
        message: `max_tokens: ${body.max_tokens} > 32000, the most output tokens for ${model}-20250805`,
      };
    if (JSON.stringify(body).split('"cache_control"').length > 5)
      return { message: 'At most 4 blocks may have cache_control' };
    if (body.messages.some(({ role }: any) => role !== 'user' && role !== 'assistant'))
      return { message: 'Unexpected role' };
    const format = body.output_config?.format;
    if (format && format.schema.additionalProperties !== false)
      return { message: "For 'object' type, 'additionalProperties' must be false" };
    const apart = body.messages.some(({ content }: any, at: number) =>
      content.some(
        ({ type, id }: any) =>
          type === 'tool_use' &&
          !body.messages[at + 1]?.content.some((block: any) => block.tool_use_id === id),
      ),
    );
    if (apart) return { message: '`tool_use` ids were found without `tool_result` blocks immediately after' };
    const ofTools = (body.tools ?? []).map((tool: any) => refuseTool(tool.name, tool.input_schema));
    const ofBlocks = body.messages.flatMap(({ content }: any) =>
      content.map((block: any) => refuseBlock(block, request)),
    );
    return (
      refuseUnknown(body, version === SAMPLING_VERSION ? `${FIELDS} temperature top_p` : FIELDS) ??
      [...ofTools, ...ofBlocks].find(Boolean) ??
      refuseUnanswered(messages)
    );
  },

  async *stream({ reasoning, pieces, calls, usage, finishReason }, request) {
    let index = -1;
    const open = (block: object) => ({ type: 'content_block_start', index: ++index, content_block: block });
    const add = (delta: object) => ({ type: 'content_block_delta', index, delta });
    const close = () => ({ type: 'content_block_stop', index });
    const counts = usage && {
      input_tokens: usage.input - usage.cachedInput - usage.cacheWrite,
      cache_read_input_tokens: usage.cachedInput,
      cache_creation_input_tokens: usage.cacheWrite,
      output_tokens: 1,
    };
    yield {
      type: 'message_start',
      message: { id: `msg_${request.index}`, role: 'assistant', content: [], usage: counts },
    };
    yield { type: 'ping' };
    if (reasoning) {
      yield open({ type: 'thinking', thinking: '', signature: '' });
      for (const thinking of halves(reasoning)) yield add({ type: 'thinking_delta', thinking });
      yield add({ type: 'signature_delta', signature: sign(request, reasoning) });
      yield close();
    }
    let hasText = false;
    for await (const text of pieces) {
      if (!hasText) yield open({ type: 'text', text: '' });
      hasText = true;
      yield add({ type: 'text_delta', text });
    }
    if (hasText) yield close();
    for (const { id, name, args } of calls) {
      yield open({ type: 'tool_use', id, name, input: {} });
      for (const json of halves(args === '{}' ? '' : args))
        yield add({ type: 'input_json_delta', partial_json: json });
      yield close();
    }
    const usual = calls.length > 0 ? 'tool_use' : 'end_turn';
    const reason = { length: 'max_tokens', stop: usual }[finishReason ?? 'stop'] ?? finishReason;
    return [
      { type: 'message_delta', delta: { stop_reason: reason }, usage: { output_tokens: usage?.output } },
      { type: 'message_stop' },
    ];
  },
};
