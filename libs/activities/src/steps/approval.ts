import type { StepOf } from '@forge/domain';
import type { StepHandler } from '../work/step-handler';

export const approvalStep: StepHandler<StepOf<'approval'>> = {
  prepare: () => ({}),
  perform: (_work, _step, _input, granted) => ({ kind: 'output', value: granted?.output ?? null }),
};
