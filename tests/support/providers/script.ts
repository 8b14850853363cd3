import type { IncomingHttpHeaders } from 'node:http';

export interface WireMessage {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string | null;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
}

export interface ModelRequest {
  /** Counted from 0, over the server's life. */
  index: number;
  api: 'chat' | 'responses' | 'anthropic';
  url: string;
  headers: IncomingHttpHeaders;
  body: any;
  model: string;
  /** As Chat Completions has them, whichever format they came in. */
  messages: WireMessage[];
  /** The system message, or ''. */
  system: string;
  /** The last user message. */
  prompt: string;
  /** The tool results since the last user message. */
  toolResults: string[];
  /** The tools on offer, by the names that the model sees. */
  tools: string[];
  /** Why the provider would not take it. The script never sees such a request. */
  refusal?: string;
  /** Aborted when the client hangs up before the reply has ended. */
  signal: AbortSignal;
  aborted: boolean;
}

export interface ScriptedCall {
  /** `refund` or `billing/refund`. One that matches no tool on offer is sent as it is. */
  name: string;
  /** A string is sent as it is, so it can be broken JSON. */
  args?: unknown;
  id?: string;
}

export interface ScriptedReply {
  text?: string;
  /** One delta each. An async iterable can hold the stream open at any point. */
  chunks?: Iterable<string> | AsyncIterable<string>;
  /** Comes first, signed as the format signs it. */
  reasoning?: string;
  toolCalls?: ScriptedCall[];
  /** Default: 10 in and 5 out. Null sends none. The input includes the cache's share. */
  usage?: { input: number; output: number; cachedInput?: number; cacheWrite?: number } | null;
  /** `length`, or any other reason, which the other formats say in their own words. */
  finishReason?: string;
  /** After any text, drop the connection. */
  cut?: boolean;
  /** After any text, send nothing more. */
  hang?: boolean;
  /** Answer with this status and `body` instead of a stream. */
  status?: number;
  headers?: Record<string, string>;
  body?: unknown;
  /** The whole stream, for a provider's quirks: objects are sent as data, and strings as they are. */
  events?: unknown[];
}

export type ModelScript = (request: ModelRequest) => string | ScriptedReply | Promise<string | ScriptedReply>;

export interface Refusal {
  status?: number;
  message: string;
  param?: string;
  code?: string;
}

/** A reply with its defaults filled in, and its calls under the names on offer. */
export interface PlannedReply extends Pick<ScriptedReply, 'reasoning' | 'finishReason'> {
  pieces: Iterable<string> | AsyncIterable<string>;
  calls: { id: string; name: string; args: string }[];
  usage: Required<NonNullable<ScriptedReply['usage']>> | null;
}

/** One wire format, as the provider's side speaks it. */
export interface StandIn {
  api: ModelRequest['api'];
  read(body: any): Pick<ModelRequest, 'messages' | 'tools'>;
  /** What the real provider refuses. */
  refuse(request: ModelRequest): Refusal | undefined;
  errorBody(refusal: Refusal): object;
  /** Returns the events that end the stream, which a reply that breaks off never sends. */
  stream(reply: PlannedReply, request: ModelRequest): AsyncGenerator<object, (object | string)[]>;
}

export function halves(text: string): string[] {
  const half = Math.floor(text.length / 2);
  return [text.slice(0, half), text.slice(half)];
}
