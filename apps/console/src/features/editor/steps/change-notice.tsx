import { flatSteps } from '@forge/domain';
import { Button, CloseButton, Group, Text } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useEditing } from '../context';
import classes from './steps.module.css';
import { isSame, type Rearrangement, type StepActions } from './use-steps';

/** What a move, an addition or a deletion did, and whatever now means something else. */
export function ChangeNotice({
  change,
  actions,
}: {
  change: Rearrangement | undefined;
  actions: StepActions;
}): ReactNode {
  const { edited } = useEditing();
  const steps = flatSteps(edited);
  // Undoing after another edit would lose that edit.
  const canUndo = change && isSame(change.after, edited);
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
