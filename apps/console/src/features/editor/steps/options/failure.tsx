import { RotateCcw, Timer, TriangleAlert } from 'lucide-react';
import { DurationField, NumberField, StepField } from '../../fields/basic';
import { Columns } from '../../fields/rows';
import type { StepOption } from './option';

export const retry: StepOption = {
  title: 'Retries',
  icon: RotateCcw,
  fields: ['retry'],
  menu: 'Flow control',
  ways: [{ label: 'Retry on failure', add: (step) => !step.retry && { retry: { attempts: 3 } } }],
  Form: ({ slot }) => (
    <Columns>
      <NumberField slot={slot.at('retry').at('attempts')} label="Attempts in all" required />
      <DurationField
        slot={slot.at('retry').at('delay')}
        label="First delay, which then doubles"
        placeholder="1s"
      />
    </Columns>
  ),
};

export const timeLimit: StepOption = {
  title: 'Time limit',
  icon: Timer,
  fields: ['timeout'],
  menu: 'Flow control',
  ways: [{ label: 'Set a time limit', add: (step) => step.timeout === undefined && { timeout: '5m' } }],
  Form: ({ slot }) => (
    <DurationField
      slot={slot.at('timeout')}
      label="For one attempt, not counting waits for a person"
      required
    />
  ),
};

export const onError: StepOption = {
  title: 'On error',
  icon: TriangleAlert,
  fields: ['onError'],
  menu: 'Flow control',
  ways: [
    {
      label: 'On error, go to a step',
      // The last step has no likely target: itself would be a loop, and an earlier one would repeat work.
      add: (step, steps) =>
        step.onError === undefined && { onError: step === steps.at(-1) ? '' : steps.at(-1)?.id },
    },
  ],
  Form: ({ slot }) => <StepField slot={slot.at('onError')} label="Once its attempts are spent, go to" />,
};
