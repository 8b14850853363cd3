import type { Runnable } from '@forge/domain';
import type { Slot } from '../slot';
import type { Steps } from '../steps/use-steps';
import type { Saving } from '../use-save';

export interface WizardProps {
  slot: Slot<Runnable>;
  steps: Steps;
  saving: Saving;
}
