import type { Json, JsonObject } from '../values/json';
import type { EffectKind } from './kind';

interface ChildRun {
  /** Its variables. */
  args: JsonObject;
  input: Json;
  /** The failed child run that this one takes up. */
  retryOf?: string;
}

export interface RunPreview {
  /** The agent or workflow that it starts. */
  call: string;
  vars: JsonObject;
  input: Json;
}

export const run: EffectKind<ChildRun, RunPreview> = {
  preview: ({ args, input }, name) => ({ call: name, vars: args, input }),
  sent: ({ args }) => args,
  describe: ({ call }) => `Run ${call}`,
};
