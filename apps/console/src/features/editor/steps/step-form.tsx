import {
  flatSteps,
  freshStepId,
  placeSteps,
  type Step,
  STEP_KINDS,
  stepIdFrom,
  stepKind,
  withValue,
} from '@forge/domain';
import { Group, Stack } from '@mantine/core';
import { type ReactNode, useEffect, useRef } from 'react';
import { useEditing } from '../context';
import { OwnProblems, ProseField } from '../fields/basic';
import { Slot } from '../slot';
import { TryButton } from '../trial/try-button';
import { HumanInput } from './human-input';
import { editorOf } from './kinds';
import { OptionButtons, OptionMenus, OptionPanels } from './options/buttons';
import { StepMenu } from './step-menu';
import classes from './steps.module.css';
import { outermostSteps, type StepActions } from './use-steps';

interface Props {
  step: Step;
  isNew: boolean;
  actions: StepActions;
}

const UNNAMED = new RegExp(`^(block|${STEP_KINDS.join('|')})(_\\d+)*$`);

export function StepForm({ step, isNew, actions }: Props): ReactNode {
  const { edited, base, update } = useEditing();
  const path = placeSteps(edited).find((place) => place.step.id === step.id)?.path ?? [];
  const slot = new Slot(step, path, (next) => update((each) => withValue(each, path, next)));
  const { Form } = editorOf(step);
  const kind = stepKind(step);
  const description = useRef<HTMLTextAreaElement>(null);
  useEffect(() => void (isNew && description.current?.focus()), [isNew]);

  /** A step that has never been saved takes its id from its first description. */
  function nameAfterDescription(): void {
    const slug = stepIdFrom(step.description ?? '');
    const saved = flatSteps(base?.document ?? {});
    const wasSaved = saved.some(({ id }) => id === step.id);
    if (slug && slug !== step.id && UNNAMED.test(step.id) && !wasSaved)
      actions.rename(step.id, freshStepId([...outermostSteps(edited), ...saved], slug));
  }

  return (
    <>
      <Stack gap="sm" p="md">
        <OwnProblems path={slot.path} />
        <ProseField
          ref={description}
          slot={slot.at('description')}
          label="Description"
          placeholder="What this step does"
          onBlur={nameAfterDescription}
        />
        <Form slot={slot} />
        {kind !== 'approval' && <HumanInput slot={slot} />}
        <OptionPanels slot={slot} />
      </Stack>
      <Group gap={2} className={classes.footer}>
        {kind !== 'prompt' && <OptionMenus slot={slot} />}
        <OptionButtons slot={slot} />
        <TryButton step={step} />
        <StepMenu id={step.id} actions={actions} />
      </Group>
    </>
  );
}
