import type { Stop } from '@forge/domain';
import { Group, NativeSelect, Stack } from '@mantine/core';
import { CornerDownRight, OctagonX } from 'lucide-react';
import type { ReactNode } from 'react';
import { ChoiceField, OwnProblems, StepField } from '../../fields/basic';
import { Columns, RemoveButton } from '../../fields/rows';
import { TemplateField } from '../../fields/template-field';
import type { Slot } from '../../slot';
import type { StepOption } from './option';

const TESTS = [
  { value: 'when', label: 'When the model judges that…' },
  { value: 'if', label: 'If an expression is true' },
  { value: '', label: 'Always' },
];

/** `children` stand beside the choice of test. */
function Condition({
  slot,
  children,
}: {
  slot: Slot<Pick<Stop, 'if' | 'when'>>;
  children: ReactNode;
}): ReactNode {
  const { if: expression, when, ...rest } = slot.value;
  const test = when === undefined ? (expression === undefined ? '' : 'if') : 'when';
  const choose = (next: string): void =>
    slot.set(next ? { ...rest, [next]: when ?? expression ?? '' } : rest);
  return (
    <>
      <Columns>
        {children}
        <NativeSelect
          label="Applies"
          data={TESTS}
          value={test}
          onChange={({ target }) => choose(target.value)}
        />
      </Columns>
      {when !== undefined && (
        <TemplateField
          slot={slot.at('when')}
          name="Condition"
          placeholder="the answer reaches a definite conclusion"
          keepEmpty
        />
      )}
      {expression !== undefined && (
        <TemplateField
          slot={slot.at('if')}
          name="Expression"
          language="expression"
          placeholder="output.score < 0.8 && visits < 3"
          keepEmpty
        />
      )}
      <OwnProblems path={slot.path} />
    </>
  );
}

export const stop: StepOption = {
  title: 'Stop condition',
  icon: OctagonX,
  fields: ['stop'],
  menu: 'Flow control',
  ways: [{ label: 'Insert stop condition', add: (step) => !step.stop && { stop: { when: '' } } }],
  Form({ slot }): ReactNode {
    const place = slot.at('stop').holding(slot.value.stop ?? {});
    return (
      <>
        <Condition slot={place}>
          <ChoiceField
            slot={place.at('status')}
            label="End the run as"
            usual="succeeded"
            choices={[
              ['succeeded', 'Succeeded'],
              ['failed', 'Failed'],
            ]}
          />
        </Condition>
        <TemplateField slot={place.at('reason')} label="Reason" placeholder="Shown on the run" />
      </>
    );
  },
};

export const goto: StepOption = {
  title: 'Go to',
  icon: CornerDownRight,
  fields: ['goto'],
  menu: 'Flow control',
  ways: [{ label: 'Insert goto', add: (step) => ({ goto: [...(step.goto ?? []), { to: '', when: '' }] }) }],
  Form({ slot }): ReactNode {
    const jumps = slot.at('goto').pruned();
    return jumps.value?.map((jump, index, all) => (
      <Group key={index} role="group" aria-label={`Goto ${index + 1}`} gap={4} align="start" wrap="nowrap">
        <Stack gap="xs" flex={1} miw={0}>
          <Condition slot={jumps.at(index).holding(jump)}>
            <StepField slot={jumps.at(index).at('to')} label={index > 0 ? 'Otherwise jump to' : 'Jump to'} />
          </Condition>
        </Stack>
        {all.length > 1 && (
          <RemoveButton what={`goto ${index + 1}`} onClick={() => jumps.at(index).set(undefined)} />
        )}
      </Group>
    ));
  },
};
