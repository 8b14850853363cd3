import { linksTo, STEP_KINDS, type StepKind, type StepLink } from '@forge/domain';
import { Button, CloseButton, Group, List, Text } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import { type ReactNode, useCallback, useLayoutEffect, useRef, useState } from 'react';
import { ConfirmDialog } from '../../../ui/confirm-dialog';
import { Dialog } from '../../../ui/dialog';
import { useEditing } from '../context';
import { fieldLabel, stepLabel } from '../words';
import { KIND_EDITORS } from './kinds';
import classes from './steps.module.css';
import type { Rearrangement, StepActions } from './use-steps';

export function AddStepDialog({
  index,
  actions,
  onClose,
}: {
  index: number;
  actions: StepActions;
  onClose: () => void;
}): ReactNode {
  const add = (kind: StepKind): void => {
    onClose();
    actions.add(kind, index);
  };
  return (
    <Dialog title={`Add step ${index + 1}`} onClose={onClose}>
      <div className={classes.kinds}>
        {STEP_KINDS.map((kind, position) => {
          const { label, hint, icon: Icon } = KIND_EDITORS[kind];
          return (
            <button
              key={kind}
              type="button"
              className={classes.kind}
              data-autofocus={position === 0 || undefined}
              onClick={() => add(kind)}
            >
              <Icon />
              <span className={classes.words}>
                <span className={classes.title}>{label}</span> <span className={classes.hint}>{hint}</span>
              </span>
            </button>
          );
        })}
      </div>
    </Dialog>
  );
}

/** Deletes at once, since that can be undone, unless other steps refer to the step. */
export function useDeleteStep(actions: StepActions): { ask: (id: string) => void; dialog: ReactNode } {
  const { steps = [] } = useEditing().draft;
  const current = useRef(steps);
  useLayoutEffect(() => void (current.current = steps));
  const [asked, setAsked] = useState<{ id: string; links: StepLink[]; title: string }>();
  const ask = useCallback(
    (id: string): void => {
      const links = linksTo(current.current, id);
      if (links.length === 0) return actions.remove(id);
      setAsked({
        id,
        links,
        title: `Delete step ${current.current.findIndex((step) => step.id === id) + 1}?`,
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
            <b>{stepLabel(steps, from)}</b>{' '}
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

/** What a move, an addition or a deletion did, and whatever now means something else. */
export function ChangeNotice({
  change,
  actions,
}: {
  change: Rearrangement | undefined;
  actions: StepActions;
}): ReactNode {
  const { steps = [] } = useEditing().draft;
  // Undoing after another edit would lose that edit.
  const canUndo =
    change &&
    change.after.length === steps.length &&
    change.after.every((step, index) => step === steps[index]);
  return (
    <div role="status" aria-label="Last change" className={classes.noticePlace}>
      {change && (canUndo || change.shifts.length > 0) && (
        <div className={classes.notice}>
          <Group gap="xs" wrap="nowrap">
            <Text size="sm" fw={500} flex={1}>
              {change.what}
            </Text>
            {canUndo && (
              <Button size="compact-sm" variant="default" onClick={() => actions.undo(change)}>
                Undo
              </Button>
            )}
            <CloseButton aria-label="Dismiss" onClick={actions.dismiss} />
          </Group>
          {change.shifts.map((shift) => (
            <div key={shift.message} className={classes.shift} data-tone="attention">
              <TriangleAlert />
              <span>{shift.message}</span>
              {steps.some(({ id }) => id === shift.pin) && (
                <Button size="compact-xs" variant="default" onClick={() => actions.pin(shift)}>
                  Keep reading step {steps.findIndex(({ id }) => id === shift.pin) + 1}
                </Button>
              )}
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
