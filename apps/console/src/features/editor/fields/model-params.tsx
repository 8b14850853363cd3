import { type ModelParams, REASONING_EFFORTS } from '@forge/domain';
import { SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { EFFORT_NAMES } from '../../settings/models/words';
import type { Slot } from '../slot';
import { ChoiceField, NumberField } from './basic';

const UNSET = 'As usual';
const DECIMAL = { allowDecimal: true, placeholder: UNSET };

export function ParamsFields({ slot }: { slot: Slot<ModelParams | undefined> }): ReactNode {
  return (
    <SimpleGrid cols={{ base: 1, xs: 3 }} spacing="sm">
      <NumberField slot={slot.at('temperature')} label="Temperature" {...DECIMAL} />
      <NumberField slot={slot.at('topP')} label="Top P" {...DECIMAL} />
      <ChoiceField
        slot={slot.at('reasoningEffort')}
        label="Reasoning effort"
        none={UNSET}
        choices={REASONING_EFFORTS.map((effort) => [effort, EFFORT_NAMES[effort]])}
      />
    </SimpleGrid>
  );
}
