import { wireMessage, wireTool } from './request-body';
import type { ChatMessage, ToolSpec } from './types';

/** What a chat template may add around each message and tool, and around the request. */
const FRAMING_TOKENS = { each: 16, request: 128, toolInstructions: 700 };

export function messageBytes(message: ChatMessage): number {
  return Buffer.byteLength(JSON.stringify(wireMessage(message)));
}

export function toolBytes(tools: ToolSpec[]): number {
  return tools.reduce((sum, tool) => sum + Buffer.byteLength(JSON.stringify(wireTool(tool))), 0);
}

/** At least as many tokens as the request can count for, since no token is shorter than a byte. */
export function inputTokenBound(messages: ChatMessage[], tools: ToolSpec[]): number {
  const bytes = messages.reduce((sum, message) => sum + messageBytes(message), toolBytes(tools));
  const framing = FRAMING_TOKENS.request + (messages.length + tools.length) * FRAMING_TOKENS.each;
  return bytes + framing + (tools.length > 0 ? FRAMING_TOKENS.toolInstructions : 0);
}
