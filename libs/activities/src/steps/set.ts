import { checkValue, evaluate, type JsonObject, type StepOf } from '@forge/domain';
import type { StepHandler } from '../work/step-handler';

export const setStep: StepHandler<StepOf<'set'>, { values: JsonObject }> = {
  prepare(step, scope) {
    const values = Object.fromEntries(
      Object.entries(step.set).map(([name, source]) => [
        name,
        typeof source === 'string' ? evaluate(source, scope) : source,
      ]),
    );
    checkValue(values, 'What the step sets');
    return { values };
  },

  onlyReadsAtFirst: () => true,

  perform: (_work, _step, { values }) => ({ kind: 'output', value: values }),
};
