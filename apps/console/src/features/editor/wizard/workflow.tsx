import type { ReactNode } from 'react';
import { StepList } from '../steps/step-list';
import type { WizardProps } from '.';

export function Workflow({ steps }: WizardProps): ReactNode {
  return <StepList {...steps} />;
}
