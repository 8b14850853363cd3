import { ActionIcon, Button, Group, Stack } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { MousePointerClick, Plus, Trash2 } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import { EmptyState } from '../../ui/states';
import { StepCanvas } from '../canvas/step-canvas';
import { useEditing } from './context';
import classes from './editor.module.css';
import { AddStepDialog } from './steps/add-step-dialog';
import { ChangeNotice } from './steps/change-notice';
import { StepForm } from './steps/step-form';
import { StepHeading } from './steps/step-heading';
import cards from './steps/steps.module.css';
import { useDeleteStep } from './steps/use-delete-step';
import type { Steps } from './steps/use-steps';

const Canvas = memo(StepCanvas);
const NO_STEPS: never[] = [];

export function CanvasView({ openId, addedId, last, actions }: Steps): ReactNode {
  const steps = useEditing().draft.steps ?? NO_STEPS;
  // Laying out at every keystroke would hold up the typing.
  const [drawn] = useDebouncedValue(steps, 300);
  const [isAdding, setAdding] = useState(false);
  const deleting = useDeleteStep(actions);
  const index = steps.findIndex(({ id }) => id === openId);
  const step = steps[index];
  const add = (
    <Button variant="default" w="fit-content" leftSection={<Plus />} onClick={() => setAdding(true)}>
      {step ? 'Add step after this one' : 'Add step'}
    </Button>
  );
  return (
    <div className={classes.split} data-idle={!step || undefined}>
      <div className={classes.canvas}>
        <Canvas steps={drawn} selectedId={openId} onSelect={actions.open} />
      </div>
      <Stack>
        {step ? (
          <>
            <div role="group" aria-label={`Step ${index + 1}`} className={cards.card} data-open>
              <Group className={cards.header} gap={0} pl="sm" wrap="nowrap">
                <div className={cards.heading}>
                  <StepHeading step={step} ids={steps.map(({ id }) => id)} />
                </div>
                <ActionIcon
                  variant="subtle"
                  color="gray"
                  aria-label={`Delete step ${index + 1}`}
                  onClick={() => deleting.ask(step.id)}
                >
                  <Trash2 />
                </ActionIcon>
              </Group>
              <StepForm
                key={actions.keyOf(step.id)}
                step={step}
                index={index}
                isNew={step.id === addedId}
                actions={actions}
              />
            </div>
            {add}
          </>
        ) : (
          <EmptyState
            icon={MousePointerClick}
            title={steps.length > 0 ? 'Choose a step' : 'No steps'}
            action={add}
          >
            {steps.length > 0 ? 'Click a box to edit it here.' : 'Those that you add are drawn here.'}
          </EmptyState>
        )}
        <ChangeNotice change={last} actions={actions} />
      </Stack>
      {isAdding && (
        <AddStepDialog
          index={step ? index + 1 : steps.length}
          actions={actions}
          onClose={() => setAdding(false)}
        />
      )}
      {deleting.dialog}
    </div>
  );
}
