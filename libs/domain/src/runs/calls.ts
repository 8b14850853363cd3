import type { ApprovalOptions } from '../definitions/steps';
import type { Usage } from '../models/price';
import type { HttpRequest } from '../values/http-request';
import type { Json, JsonObject } from '../values/json';
import type { ChannelPost } from './approvals';

/**
 * What a call needs before each send: nothing; an approval of its own; one from the `callers` alone, who
 * asked with `eachCall`; or (`covered`) the approval of its whole fan-out, which stands for the first send only.
 * A `stub` is never sent: an evaluation answers it.
 */
export type Gate = 'none' | 'ask' | 'callers' | 'covered' | 'stub';

export interface CallRequest {
  /** Of a tool, or the variables of an agent or workflow. */
  args?: JsonObject;
  /** In place of `args`, for an HTTP step. */
  http?: HttpRequest;
  /** In place of `args`, for a notify step. */
  notify?: ChannelPost;
  /** The tool comes with the step's skills or knowledge, whatever MCP server has its name. */
  attached?: boolean;
  /** Forge proposes it, and its review is worked out from `args`. */
  proposal?: boolean;
  argsSchema?: JsonObject;
  /** Those who must approve it next, once the latest question has been. */
  toAsk?: ApprovalOptions[];
  /** An approver changed the arguments. */
  edited?: boolean;
  /** What they were before that. */
  firstArgs?: JsonObject;
  input?: Json;
  /** The failed child run that this one takes up. */
  retryOf?: string;
  /** A model call's system prompt, kept on the first turn. */
  system?: string;
  /** What was cut from a model call's messages to make them fit. */
  cuts?: string[];
  /** The room for history and turns, once the provider has shown that it has less than Forge assumed. */
  roomBytes?: number;
  /** The model definition that a model call went to, and the one whose fallback that is. */
  model?: { name: string; provider: string; inPlaceOf?: string };
}

export interface CallResult {
  text: string;
  structured?: Json;
  /** The names of the run files that it made. */
  files?: string[];
  /** Of a model call: what it thought before it answered. This is only ever shown in the trace. */
  reasoning?: string;
  usage?: Usage | null;
  /** Of a model call: what Forge changed in the request for the provider to take it. */
  notes?: string[];
}

export function splitToolName(name: string): { server: string; tool: string } {
  const slash = name.indexOf('/');
  return { server: name.slice(0, slash), tool: name.slice(slash + 1) };
}
