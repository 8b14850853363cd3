import { checkValue, fillValue, type Json, type JsonObject, type StepOf } from '@forge/domain';
import { fillObject } from '../calls/arguments';
import { performOwnCall } from '../calls/own-call';
import type { StepHandler } from './handler';

export const callStep: StepHandler<StepOf<'call'>, { call: string; vars: JsonObject; input: Json }> = {
  prepare(step, scope) {
    const input = fillValue(step.input ?? '', scope);
    checkValue(input, 'The input');
    return { call: step.call, vars: fillObject(step.vars, scope), input };
  },

  perform: (work, _step, { call, vars, input }) =>
    performOwnCall(work, (failed) => ({
      kind: 'run',
      name: call,
      repeatable: false,
      gate: 'none',
      request: { args: vars, input, retryOf: failed?.childRunId ?? undefined },
    })),
};
