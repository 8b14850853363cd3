import { makerAt } from '@forge/domain';
import type {
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import type { ChatMessage } from '../types';
import type { WireCall } from './wire-format';

function wireMessage(message: ChatMessage): ChatCompletionMessageParam {
  const { content } = message;
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content };
  if (message.role !== 'assistant') return { role: message.role, content };
  return {
    ...message.echo,
    role: 'assistant',
    content: content || null,
    tool_calls: message.toolCalls?.map(({ id, name, args, echo }) => ({
      ...echo,
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    })),
  };
}

/** OpenAI's reasoning models refuse the old name, on Azure too, and many other servers silently ignore the new one. */
function limitName({ endpoint: { baseUrl }, hasQuirk }: WireCall): string {
  const isOpenAi = makerAt(baseUrl) === 'openai' || new URL(baseUrl).hostname.endsWith('.openai.azure.com');
  return isOpenAi || hasQuirk('newLimitName') ? 'max_completion_tokens' : 'max_tokens';
}

export function chatRequest(call: WireCall): ChatCompletionCreateParamsStreaming {
  const { tools, params, schema, hasQuirk } = call;
  const mustNotReason = tools.length > 0 && hasQuirk('toolsWithoutReasoning');
  return {
    model: call.modelId,
    messages: call.messages.map(wireMessage),
    stream: true,
    stream_options: hasQuirk('noUsageOption') ? undefined : { include_usage: true },
    tools:
      tools.length === 0
        ? undefined
        : tools.map(({ name, description, inputSchema }) => ({
            type: 'function',
            function: { name, description, parameters: inputSchema },
          })),
    [limitName(call)]: call.maxOutputTokens,
    temperature: params.temperature,
    top_p: params.topP,
    reasoning_effort: params.reasoningEffort ?? (mustNotReason ? 'none' : undefined),
    response_format: schema && { type: 'json_schema', json_schema: { name: 'reply', schema, strict: false } },
  };
}
