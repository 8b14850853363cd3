import type { Settings } from '@forge/host';
import type { z } from 'zod';
import type { Answer } from '../calls/sender';
import type { Work } from '../work/work';

/** One of Forge's own tools. Unless it asks, it may be called again when its outcome is unknown. */
export interface BuiltInTool<Args = unknown> {
  /** For the model. */
  description: string;
  args: z.ZodType<Args>;
  readOnly: boolean;
  /** Every call of it needs an approval. */
  asks?: boolean;
  /** What the operator must set for it to be offered, if they have not. */
  lacks?(settings: Settings): string | undefined;
  /** Throw a ToolError for whatever the caller should hear of, and NoAnswer for what may pass. */
  run(args: Args, work: Work, signal: AbortSignal): Promise<Answer> | Answer;
}

export class ToolError extends Error {}

export function defineTool<Args>(tool: BuiltInTool<Args>): BuiltInTool {
  return tool;
}

/** Rather than by a `tool` step. */
export function calledByModel({ step }: Work): boolean {
  return !('tool' in step);
}
