import { checkValue, fillValue, type RunPreview, type StepOf } from '@forge/domain';
import { fillObject } from '../calls/arguments';
import { performOwnCall } from '../calls/own-call';
import type { StepHandler } from '../work/step-handler';

export const callStep: StepHandler<StepOf<'call'>, RunPreview> = {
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
      request: { type: 'run', args: vars, input, retryOf: failed?.childRunId ?? undefined },
    })),
};
