import { placeSteps, type Step, stepListsOf } from '@forge/domain';
import { ActionIcon, Button, Group, Stack } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { MousePointerClick, Plus, Trash2 } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import { EmptyState } from '../../ui/states';
import { StepCanvas } from '../canvas/step-canvas';
import { useEditing } from './context';
import classes from './editor.module.css';
import { AddButton } from './fields/rows';
import { AddStepDialog } from './steps/add-step-dialog';
import { ChangeNotice } from './steps/change-notice';
import { StepForm } from './steps/step-form';
import { StepHeading } from './steps/step-heading';
import cards from './steps/steps.module.css';
import { useDeleteStep } from './steps/use-delete-step';
import type { Spot, Steps } from './steps/use-steps';
import { listPhrase } from './words';

const Canvas = memo(StepCanvas);
const NO_STEPS: never[] = [];

export function CanvasView({ openId, addedId, last, actions }: Steps): ReactNode {
  const { edited } = useEditing();
  const steps = edited.steps ?? NO_STEPS;
  // Laying out at every keystroke would hold up the typing.
  const [drawn] = useDebouncedValue(steps, 300);
  const [drawnFinal] = useDebouncedValue(edited.finally, 300);
  const [adding, setAdding] = useState<Spot>();
  const deleting = useDeleteStep(actions);
  const places = placeSteps(edited);
  const ids = places.map((each) => each.step.id);
  const index = ids.indexOf(openId ?? '');
  const place = places[index];
  const step = place?.step;
  const inner = stepListsOf<Step>(edited).filter(({ holder }) => step && holder?.step === step);
  const next = place
    ? { list: place.list.path, index: place.index + 1 }
    : { list: ['steps'], index: steps.length };
  const add = (
    <Button variant="default" w="fit-content" leftSection={<Plus />} onClick={() => setAdding(next)}>
      {step ? 'Add step after this one' : 'Add step'}
    </Button>
  );
  return (
    <div className={classes.split} data-idle={!step || undefined}>
      <div className={classes.canvas}>
        <Canvas steps={drawn} finalSteps={drawnFinal} selectedId={openId} onSelect={actions.open} />
      </div>
      <Stack>
        {step ? (
          <>
            <div role="group" aria-label={`Step ${index + 1}`} className={cards.card} data-open>
              <Group className={cards.header} gap={0} pl="sm" wrap="nowrap">
                <div className={cards.heading}>
                  <StepHeading step={step} ids={ids} />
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
                isNew={step.id === addedId}
                actions={actions}
              />
            </div>
            {inner.map((list) => (
              <AddButton
                key={list.path.join()}
                onClick={() => setAdding({ list: list.path, index: list.steps.length })}
              >
                Add to {listPhrase(ids, list)}
              </AddButton>
            ))}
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
      {adding && <AddStepDialog spot={adding} actions={actions} onClose={() => setAdding(undefined)} />}
      {deleting.dialog}
    </div>
  );
}
