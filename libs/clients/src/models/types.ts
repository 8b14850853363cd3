import type { JsonObject, Provider } from '@forge/domain';

export type { ModelSpec } from '@forge/domain';

export interface Endpoint {
  provider: Provider;
  baseUrl: string;
  apiKey: string | undefined;
}

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: JsonObject;
}

export interface ToolRequest {
  id: string;
  name: string;
  args: JsonObject;
  /** Why the model's arguments could not be read. The tool must not be called. */
  argsError?: string;
  /** Fields that the provider needs back with this call. */
  echo?: JsonObject;
}

export type ChatMessage =
  | { role: 'system' | 'user'; content: string }
  | { role: 'assistant'; content: string; toolCalls?: ToolRequest[]; echo?: JsonObject }
  | { role: 'tool'; callId: string; content: string };

export interface Completion {
  text: string;
  toolCalls: ToolRequest[];
  /** Fields that the provider needs back with this message. */
  echo?: JsonObject;
  /** Tokens. Null when the provider did not say. */
  usage: { input: number; output: number } | null;
  /** The reply stopped at the limit on output. */
  truncated: boolean;
}
