import { Text } from '@mantine/core';
import { Brain } from 'lucide-react';
import type { ReactNode } from 'react';
import { TemplateField } from '../../fields/template-field';
import type { StepOption } from './option';

export const memory: StepOption = {
  title: 'Memory',
  icon: Brain,
  fields: ['memory'],
  menu: 'Memory',
  ways: [
    { label: 'Write to memory', add: (step) => typeof step.memory !== 'object' && { memory: { write: '' } } },
    { label: 'Clear memory', add: (step) => step.memory !== 'clear' && { memory: 'clear' } },
  ],
  Form({ slot }): ReactNode {
    const { memory: action } = slot.value;
    if (typeof action !== 'object') return <Text size="sm">After this step, the memory is emptied.</Text>;
    return (
      <TemplateField
        slot={slot.at('memory').holding(action).at('write')}
        label="What to save"
        description="Describe it for the model, or insert a variable to save the text as it is. Everyone who runs this shares its memory."
        keepEmpty
      />
    );
  },
};
