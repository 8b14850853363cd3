import { isJsonObject } from '@forge/domain';
import type { ChatMessage, ToolRequest, ToolSpec } from './types';

// Chat Completions takes 128 tools. Those beyond are described in a message, and called through one that stands for them.

const MOST_TOOLS = 128;
/** Every other tool's name has its server's in front, so none is named this. */
const RELAY = 'moreTools';

interface Offer {
  messages: ChatMessage[];
  tools: ToolSpec[];
}

export function withinToolLimit({ messages, tools }: Offer): Offer {
  if (tools.length <= MOST_TOOLS) return { messages, tools };
  const further = tools.slice(MOST_TOOLS - 1);
  const names = further.map(({ name }) => name);
  const relay: ToolSpec = {
    name: RELAY,
    description: 'Calls one of the further tools that the system message lists.',
    inputSchema: {
      type: 'object',
      properties: { tool: { type: 'string' }, arguments: { type: 'object' } },
      required: ['tool', 'arguments'],
    },
  };
  const wrapped = (call: ToolRequest): ToolRequest =>
    names.includes(call.name)
      ? { ...call, name: RELAY, args: { tool: call.name, arguments: call.args } }
      : call;
  const list = `Further tools, which you call through ${RELAY}:\n${further.map((tool) => JSON.stringify(tool)).join('\n')}`;
  const system = messages.filter(({ role }) => role === 'system').map(({ content }) => content);
  const rest = messages
    .filter(({ role }) => role !== 'system')
    .map((message) =>
      message.role === 'assistant' ? { ...message, toolCalls: message.toolCalls?.map(wrapped) } : message,
    );
  return {
    messages: [{ role: 'system', content: [...system, list].join('\n\n') }, ...rest],
    tools: [...tools.slice(0, MOST_TOOLS - 1), relay],
  };
}

/** The call that the model meant. */
export function unwrapped(call: ToolRequest): ToolRequest {
  const { tool, arguments: args = {} } = call.args;
  if (call.name !== RELAY || typeof tool !== 'string') return call;
  return isJsonObject(args)
    ? { ...call, name: tool, args }
    : { ...call, name: tool, args: {}, argsError: 'The arguments are not a JSON object.' };
}
