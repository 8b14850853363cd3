import { cutText, type Json, type JsonObject, LIMITS, toText } from '@forge/domain';
import { z } from 'zod';
import type { Page } from '../platform/paging';
import type { Context } from '../platform/platform';

/** The console's own chat, outside agents on `/mcp`, and agents that have it on their allow-list. */
export type ToolAudience = 'copilot' | 'mcp' | 'agent';

export const EVERYONE: ToolAudience[] = ['copilot', 'mcp', 'agent'];
/** For those that a person directs: Forge, and their own client on `/mcp`. */
export const PEOPLES_TOOLS: ToolAudience[] = ['copilot', 'mcp'];

/** One of Forge's workspace tools: a use case, with words for a model. It checks access as the use case does. */
export interface ForgeTool<Args = unknown> {
  description: string;
  audiences: ToolAudience[];
  /** In a run, any other asks a person first. */
  readOnly: boolean;
  /** It changes nothing, but is a step towards a change, and so of no use to a viewer. */
  prepares?: boolean;
  args: z.ZodType<Args>;
  /** Throws a ForgeError for whatever the caller should hear of. */
  run(ctx: Context, args: Args): Promise<JsonObject>;
}

export function defineForgeTool<Args>(tool: ForgeTool<Args>): ForgeTool {
  return tool;
}

export const paging = {
  first: z.int().min(1).max(100).default(25).describe('How many to return'),
  after: z.string().optional().describe('The "next" of the page before'),
};

export function urlOf({ settings }: Context, path: string): string {
  return settings.publicUrl + path;
}

export function nextOf({ hasNextPage, endCursor }: Page<unknown>): string | null {
  return hasNextPage ? endCursor : null;
}

/** The value, or if it is long, its two ends as text. */
export function compact(value: Json): Json {
  const text = toText(value);
  return text.length > LIMITS.toolTextChars ? cutText(text, LIMITS.toolTextChars) : value;
}
