import type { JsonObject } from '../values/json';
import { fieldsOf } from './fields';
import type { EffectKind } from './kind';

export interface ToolCall {
  args: JsonObject;
  /** An approver may edit `args` within this. */
  argsSchema?: JsonObject;
  /** An approver has. */
  edited?: boolean;
  /** What they were before that. */
  firstArgs?: JsonObject;
}

/** A runtime that asks for permission may leave out either. */
export interface ToolPreview {
  tool?: string;
  args?: JsonObject;
}

export const tool: EffectKind<ToolCall, ToolPreview> = {
  preview: ({ args }, name) => ({ tool: name, args }),
  sent: ({ args }) => args,
  describe: ({ tool: name = 'a tool', args }) => `Call ${name}${fieldsOf(args, ' with ')}`,
};
