import type { JsonObject, ModelParams } from '@forge/domain';
import type { Reply } from '../reply';
import type { ChatMessage, Endpoint, ToolSpec } from '../types';

/** Something that a server turns out not to take, or to do in its own way. */
export type Quirk =
  | 'newLimitName'
  | 'noUsageOption'
  | 'noSummary'
  | 'noEncryptedReasoning'
  | 'toolsWithoutReasoning'
  | 'thinksUntagged'
  | 'staleReasoning'
  | 'noResponseFormat';

/** One request, with its messages and tools already as every provider takes them. */
export interface PreparedCall {
  endpoint: Endpoint;
  modelId: string;
  messages: ChatMessage[];
  tools: ToolSpec[];
  params: ModelParams;
  /** What the provider should hold the reply to. */
  schema?: JsonObject;
  maxOutputTokens?: number;
  hasQuirk: (quirk: Quirk) => boolean;
}

export interface WireCall extends PreparedCall {
  signal: AbortSignal;
  /** Call it for each event, to show that the stream is alive. */
  onEvent: () => void;
}

/** Sends the call, and feeds the reply until its stream ends. */
export type WireFormat = (call: WireCall, reply: Reply) => Promise<void>;
