import { flatSteps, linksTo, type StepLink } from '@forge/domain';
import { List, Text } from '@mantine/core';
import { type ReactNode, useCallback, useLayoutEffect, useRef, useState } from 'react';
import { ConfirmDialog } from '../../../ui/confirm-dialog';
import { useEditing } from '../context';
import { fieldLabel, stepLabel } from '../words';
import { outermostSteps, type StepActions } from './use-steps';

/** Deletes at once, since that can be undone, unless other steps refer to the step. */
export function useDeleteStep(actions: StepActions): { ask: (id: string) => void; dialog: ReactNode } {
  const { edited } = useEditing();
  const current = useRef(edited);
  useLayoutEffect(() => void (current.current = edited));
  const [asked, setAsked] = useState<{ id: string; links: StepLink[]; title: string }>();
  const ask = useCallback(
    (id: string): void => {
      const links = linksTo(outermostSteps(current.current), id);
      if (links.length === 0) return actions.remove(id);
      setAsked({
        id,
        links,
        title: `Delete step ${flatSteps(current.current).findIndex((step) => step.id === id) + 1}?`,
      });
    },
    [actions],
  );
  const dialog = asked && (
    <ConfirmDialog
      title={asked.title}
      confirmLabel="Delete"
      danger
      onConfirm={() => Promise.resolve(actions.remove(asked.id))}
      onClose={() => setAsked(undefined)}
    >
      <Text size="sm">Other steps refer to it:</Text>
      <List size="sm" spacing={6}>
        {asked.links.map(({ from, how, path }, index) => (
          <List.Item key={index}>
            <b>{stepLabel(flatSteps(edited), from)}</b>{' '}
            {how === 'jumps'
              ? `jumps to it (${fieldLabel(String(path[0]))}). That jump will be removed.`
              : `reads it (${fieldLabel(String(path[0]))}). You will have to change that before saving.`}
          </List.Item>
        ))}
      </List>
    </ConfirmDialog>
  );
  return { ask, dialog };
}
