import type { McpTool } from '@forge/clients';
import type { Failure, Json, JsonObject, Redactor } from '@forge/domain';
import type { NewFile } from '@forge/services';

/** What the other side said to a call. */
export type Answer = { text: string; structured?: Json; files?: NewFile[] } | { failure: Failure };

/** Ready to send one call: all that can fail before it leaves has been done. */
export interface Sender {
  redact: Redactor;
  /** The failure when no answer comes. */
  silence: 'tool_error' | 'http_error';
  /** Throws NoAnswer if none comes. `extraMs` is the step's time-out, on top of the sender's own. */
  send(request: { args: JsonObject; signal: AbortSignal; extraMs: number }): Promise<Answer>;
}

/** A tool under its full name, with what its server's definition says about it. */
export interface Tool extends McpTool {
  repeatable: boolean;
  /** Every call of it asks first. */
  asks: boolean;
}

/** An MCP server, or a group of built-in tools. */
export interface ToolSource {
  listTools(): Promise<Tool[]>;
  /** By its name within the source. */
  senderOf(tool: string): Sender;
}
