import {
  isReasoningModel,
  openAiError,
  refuseTool,
  refuseUnanswered,
  refuseUnknown,
  signatureOf,
  unsupported,
} from './rules';
import { halves, type Refusal, type StandIn, type WireMessage } from './script';

const FIELDS =
  'model instructions input stream store include tools max_output_tokens temperature top_p reasoning text';

function messagesOf(item: any): WireMessage[] {
  if (item.type === 'reasoning') return [];
  if (item.type === 'function_call_output')
    return [{ role: 'tool', tool_call_id: item.call_id, content: item.output }];
  if (item.type === 'function_call')
    return [{ role: 'assistant', content: null, tool_calls: [{ id: item.call_id, function: item }] }];
  const content = Array.isArray(item.content)
    ? item.content.map((part: any) => part.text).join('')
    : item.content;
  return [{ role: item.role, content }];
}

/** An item's id ends in the number of the request that it answered. */
function refuseItem(item: any, input: any[], model: string): Refusal | undefined {
  const next = input[input.indexOf(item) + 1];
  if (item.type === 'reasoning') {
    if (!item.encrypted_content)
      return {
        status: 404,
        message: `Item with id '${item.id}' not found. Nothing is kept when store is false.`,
      };
    if (item.encrypted_content !== signatureOf(model, item.id))
      return { message: 'The encrypted content could not be verified.', code: 'invalid_encrypted_content' };
    if (!Array.isArray(item.summary)) return { message: "Missing required parameter: 'summary'." };
    if (!next?.id)
      return { message: `Item '${item.id}' of type 'reasoning' lacks its required following item.` };
  }
  const reasoningId = /^(?:fc|msg)_after_(rs_\d+)/.exec(item.id ?? '')?.[1];
  if (reasoningId && !input.some(({ id }) => id === reasoningId))
    return { message: `Item '${item.id}' lacks its required 'reasoning' item.` };
  return undefined;
}

/** OpenAI's Responses API, for an organisation that stores nothing. With `unverified` in its id, a model gives no summaries. */
export const responses: StandIn = {
  api: 'responses',
  read: (body) => ({
    messages: [
      ...(body.instructions ? [{ role: 'system', content: body.instructions }] : []),
      ...body.input.flatMap(messagesOf),
    ],
    tools: (body.tools ?? []).map((tool: any) => tool.name),
  }),
  errorBody: openAiError,

  refuse({ body, model, messages }) {
    const reasons = isReasoningModel(model);
    if (reasons && 'temperature' in body && body.reasoning?.effort !== 'none')
      return unsupported('temperature');
    if (!reasons && body.reasoning)
      return unsupported(body.reasoning.effort ? 'reasoning.effort' : 'reasoning.summary');
    if (!reasons && body.include)
      return { message: 'Encrypted content is not supported with this model.', param: 'include' };
    if (model.includes('unverified') && body.reasoning?.summary)
      return {
        message: 'Verify your organization to generate reasoning summaries.',
        param: 'reasoning.summary',
        code: 'unsupported_value',
      };
    if (body.max_output_tokens < 16)
      return { message: "Invalid 'max_output_tokens': below 16.", param: 'max_output_tokens' };
    const ofTools = (body.tools ?? []).map((tool: any) =>
      tool.strict !== false && tool.parameters.additionalProperties !== false
        ? { message: `Invalid schema for function '${tool.name}': 'additionalProperties' must be false.` }
        : refuseTool(tool.name, tool.parameters),
    );
    const ofItems = body.input.map((item: any) => refuseItem(item, body.input, model));
    return (
      refuseUnknown(body, FIELDS) ?? [...ofTools, ...ofItems].find(Boolean) ?? refuseUnanswered(messages)
    );
  },

  async *stream({ reasoning, pieces, calls, usage, finishReason }, { index, model, body }) {
    const output: object[] = [];
    const done = (item: object) => ({
      type: 'response.output_item.done',
      output_index: output.push(item) - 1,
      item,
    });
    const after = reasoning ? `after_rs_${index}` : index;
    yield { type: 'response.created', response: { id: `resp_${index}`, status: 'in_progress', output: [] } };
    if (reasoning) {
      const id = `rs_${index}`;
      const summary = body.reasoning?.summary ? [{ type: 'summary_text', text: reasoning }] : [];
      for (const { text } of summary)
        yield { type: 'response.reasoning_summary_text.delta', item_id: id, delta: text };
      const isEncrypted = body.include?.includes('reasoning.encrypted_content');
      yield done({
        type: 'reasoning',
        id,
        summary,
        encrypted_content: isEncrypted ? signatureOf(model, id) : null,
      });
    }
    let text = '';
    for await (const delta of pieces) {
      text += delta;
      yield { type: 'response.output_text.delta', item_id: `msg_${after}`, delta };
    }
    const content = [{ type: 'output_text', text, annotations: [] }];
    if (text)
      yield done({ type: 'message', id: `msg_${after}`, role: 'assistant', status: 'completed', content });
    for (const [at, { id, name, args }] of calls.entries()) {
      for (const delta of halves(args)) yield { type: 'response.function_call_arguments.delta', delta };
      yield done({
        type: 'function_call',
        id: `fc_${after}_${at}`,
        call_id: id,
        name,
        arguments: args,
        status: 'completed',
      });
    }
    const status = finishReason && finishReason !== 'stop' ? 'incomplete' : 'completed';
    const reason = finishReason === 'length' ? 'max_output_tokens' : finishReason;
    const counts = usage && {
      input_tokens: usage.input,
      output_tokens: usage.output,
      input_tokens_details: { cached_tokens: usage.cachedInput, cache_write_tokens: usage.cacheWrite },
    };
    const details = status === 'incomplete' ? { reason } : null;
    return [
      {
        type: `response.${status}`,
        response: { status, output, usage: counts, incomplete_details: details, error: null },
      },
    ];
  },
};
