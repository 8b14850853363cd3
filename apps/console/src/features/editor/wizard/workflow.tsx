import type { ReactNode } from 'react';
import { StepList } from '../steps/step-list';
import type { WizardProps } from './props';

export function Workflow({ steps }: WizardProps): ReactNode {
  return <StepList {...steps} />;
}
