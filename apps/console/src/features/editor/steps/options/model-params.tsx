import type { StepOf } from '@forge/domain';
import { SlidersHorizontal } from 'lucide-react';
import { ParamsFields } from '../../fields/model-params';
import type { StepOption } from './option';

export const modelParams: StepOption<StepOf<'prompt'>> = {
  title: 'Parameters',
  icon: SlidersHorizontal,
  fields: ['params'],
  only: 'prompt',
  ways: [{ label: 'Parameters', add: (step) => !step.params && { params: {} } }],
  Form: ({ slot }) => <ParamsFields slot={slot.at('params')} />,
};
