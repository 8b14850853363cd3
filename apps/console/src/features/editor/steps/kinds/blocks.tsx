import type { Step } from '@forge/domain';
import { Text } from '@mantine/core';
import { Columns3, Group } from 'lucide-react';
import { formatCount } from '../../../../ui/format';
import { CheckField, OwnProblems } from '../../fields/basic';
import { Entries, FieldGroup, Row } from '../../fields/rows';
import type { KindEditor } from './kind';

export const steps: KindEditor<'steps'> = {
  label: 'Block',
  icon: Group,
  hint: 'Several steps under one condition, or for each item',
  blank: { steps: [] },
  Form: () => (
    <Text size="sm" c="dimmed">
      Its steps run in order, and read the steps before the block. Later steps read only the block’s output,
      which is that of its last step.
    </Text>
  ),
};

export const parallel: KindEditor<'parallel'> = {
  label: 'Parallel',
  icon: Columns3,
  hint: 'Branches that run at once, or race',
  blank: { parallel: { first_branch: [], second_branch: [] } },
  Form: ({ slot }) => (
    <>
      <FieldGroup label="Branches">
        <OwnProblems path={slot.at('parallel').path} />
        <Entries<Step[]> slot={slot.at('parallel')} noun="branch" blank={[]}>
          {({ slot: branch, name, remove }) => (
            // Its steps are deleted one by one, which can be undone.
            <Row name={name} actions={branch.value?.length ? null : remove}>
              <Text size="sm" c="dimmed" pt={6}>
                {formatCount(branch.value?.length ?? 0, 'step')}
              </Text>
            </Row>
          )}
        </Entries>
      </FieldGroup>
      <CheckField
        slot={slot.at('first')}
        usual={false}
        label="The first to succeed wins, and the others are cancelled"
      />
    </>
  ),
};
