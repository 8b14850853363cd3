import { type ConfigDefinition, describeType, isBranch, type Json, valueOfText } from '@forge/domain';
import { Stack } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { ProseField, TextField } from '../editor/fields/basic';
import { Slot } from '../editor/slot';
import type { FieldsProps } from '../library/form';
import classes from '../library/library.module.css';

/** Text goes in quotes only where it would be read as something else. */
function textOf(value: Json): string {
  return typeof value === 'string' && valueOfText(value) === value ? value : JSON.stringify(value, null, 2);
}

function readingOf(value: Json, text: string): string {
  if (text === '') return 'Text, a number, true or false, or a list or an object in JSON.';
  if (isBranch(value)) return `This is ${describeType(value)}.`;
  if (typeof value !== 'string')
    return `This is ${describeType(value)}. To keep it as text, put it in double quotes.`;
  return /^\s*[[{]/.test(text) ? 'This is text, as it is not valid JSON.' : 'This is text.';
}

export function ConfigFields({ slot, savedAs }: FieldsProps<ConfigDefinition>): ReactNode {
  const { value } = slot.value;
  const [text, setText] = useState(() => textOf(value));
  const typed = new Slot<string | undefined>(text, ['value'], (given) => {
    const next = (given as string | undefined) ?? '';
    setText(next);
    slot.set({ ...slot.value, value: valueOfText(next.trim()) });
  });
  return (
    <Stack gap="sm">
      <TextField
        slot={slot.at('name')}
        label="Name"
        description="Steps read it as {{config.NAME}}, so it cannot change later."
        placeholder="shop_url"
        readOnly={savedAs !== undefined}
        variant={savedAs ? 'filled' : undefined}
        required
      />
      <ProseField
        slot={typed}
        label="Value"
        description={readingOf(value, text)}
        inputWrapperOrder={['label', 'input', 'error', 'description']}
        maxRows={24}
        spellCheck={false}
        classNames={{ input: classes.code }}
      />
      <TextField
        slot={slot.at('description')}
        label="Description"
        description="Every member can read a config. Keep a password or a key in a secret."
        inputWrapperOrder={['label', 'input', 'error', 'description']}
      />
    </Stack>
  );
}
