import { SKILL_FILE, type SkillDefinition } from '@forge/domain';
import { Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Section } from '../../ui/page';
import { ProseField } from '../editor/fields/basic';
import { Naming, Sharing } from '../editor/fields/identity';
import { Entries } from '../editor/fields/rows';
import type { FieldsProps } from '../library/form';
import classes from '../library/library.module.css';

const CODE = { required: true, withAsterisk: false, spellCheck: false, classNames: { input: classes.code } };

export function SkillFields({ slot, savedAs }: FieldsProps<SkillDefinition>): ReactNode {
  return (
    <>
      <Stack gap="sm">
        <Naming slot={slot} savedAs={savedAs} example="Refund policy" />
        <ProseField
          slot={slot.at('description')}
          label="Description"
          description="When to use it. An agent chooses by this."
          required
        />
        <ProseField
          slot={slot.at('body')}
          label={SKILL_FILE}
          description="The instructions, in Markdown."
          minRows={10}
          maxRows={40}
          {...CODE}
        />
      </Stack>
      <Section
        title="Files"
        description="Text that the instructions refer to by its path, such as references/rates.md. It is read, and never run."
      >
        <Entries slot={slot.at('files').pruned()} noun="file" blank="">
          {({ slot: file, label, name, remove }) => (
            <Stack gap={4}>
              <Group gap={4} wrap="nowrap" grow preventGrowOverflow={false}>
                {name}
                <Group flex="none">{remove}</Group>
              </Group>
              <ProseField slot={file} aria-label={`Text of ${label}`} minRows={3} maxRows={14} {...CODE} />
            </Stack>
          )}
        </Entries>
      </Section>
      <Sharing slot={slot} />
    </>
  );
}
