import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Note } from '../../../ui/states';
import { useEditing } from '../context';
import { FromConsole, FromOthers, FromScripts } from './by-hand';

/** Each is one section of the step. */
const TRIGGERS = [FromConsole, FromScripts, FromOthers];

export function Triggers(): ReactNode {
  const { draft, base } = useEditing();
  const isUtility = draft.role === 'utility';
  return (
    <Stack gap="xl">
      {!base && <Note tone="neutral">These work once it is saved.</Note>}
      {isUtility && (
        <Note tone="neutral">
          It is a utility, so only other agents and workflows start it. Its role is under General.
        </Note>
      )}
      {(isUtility ? [FromOthers] : TRIGGERS).map((Trigger, index) => (
        <Trigger key={index} draft={{ ...draft, name: draft.name || 'NAME' }} />
      ))}
    </Stack>
  );
}
