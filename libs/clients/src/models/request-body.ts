import type {
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
  ChatCompletionTool,
} from 'openai/resources/chat/completions';
import type { ChatMessage, ModelSpec, ToolSpec } from './types';

/** Providers refuse JSON that holds half of a surrogate pair, and most refuse an empty message. */
export function wireMessage(message: ChatMessage): ChatCompletionMessageParam {
  const content = message.content.toWellFormed();
  if (message.role === 'tool') {
    return { role: 'tool', tool_call_id: message.callId, content: content || '(no output)' };
  }
  if (message.role !== 'assistant') return { role: message.role, content };
  if (!message.toolCalls?.length)
    return { ...message.echo, role: 'assistant', content: content || '(no reply)' };
  return {
    ...message.echo,
    role: 'assistant',
    content: content || null,
    tool_calls: message.toolCalls.map(({ id, name, args, echo }) => ({
      ...echo,
      id,
      type: 'function',
      // A name that the model made up is sent back too, and must be as valid as a real one.
      function: {
        name: name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed',
        arguments: JSON.stringify(args),
      },
    })),
  };
}

export function wireTool({ name, description, inputSchema }: ToolSpec): ChatCompletionTool {
  // OpenAI refuses a schema that lacks these two.
  const parameters = { type: 'object', properties: {}, ...inputSchema };
  return { type: 'function', function: { name, description: description.toWellFormed(), parameters } };
}

export function requestBody(
  model: ModelSpec,
  messages: ChatMessage[],
  tools: ToolSpec[],
  maxOutputTokens: number | null,
): ChatCompletionCreateParamsStreaming {
  // OpenAI's reasoning models refuse the old name, and many gateways ignore the new one.
  const capField = model.provider === 'openai' ? 'max_completion_tokens' : 'max_tokens';
  return {
    model: model.id,
    messages: messages.map(wireMessage),
    stream: true,
    stream_options: { include_usage: true },
    ...(tools.length > 0 && { tools: tools.map(wireTool) }),
    ...(maxOutputTokens !== null && { [capField]: maxOutputTokens }),
  };
}

export function requestHeaders(apiKey: string | undefined): Record<string, string> {
  return { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey.trim()}` }) };
}
