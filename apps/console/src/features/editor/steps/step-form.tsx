import { freshStepId, nameFault, slugOf, type Step, STEP_KINDS, stepKind } from '@forge/domain';
import { ActionIcon, Group, Menu, Stack, TextInput } from '@mantine/core';
import { ArrowDown, ArrowUp, Copy, Ellipsis, Tag } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { ConfirmDialog } from '../../../ui/confirm-dialog';
import { useEditing } from '../context';
import { OwnProblems, ProseField } from '../fields/basic';
import { slotOf } from '../slot';
import { HumanInput } from './human-input';
import { editorOf } from './kinds';
import { OptionButtons, OptionMenus, OptionPanels } from './options/buttons';
import classes from './steps.module.css';
import type { StepActions } from './use-steps';

interface Props {
  step: Step;
  index: number;
  isNew: boolean;
  actions: StepActions;
}

const UNNAMED = new RegExp(`^(${STEP_KINDS.join('|')})(_\\d+)*$`);

export function StepForm({ step, index, isNew, actions }: Props): ReactNode {
  const { draft, base, update } = useEditing();
  const steps = draft.steps ?? [];
  const slot = slotOf(draft, update).at('steps').at(index).holding(step);
  const { Form } = editorOf(step);
  const kind = stepKind(step);
  const description = useRef<HTMLTextAreaElement>(null);
  useEffect(() => void (isNew && description.current?.focus()), [isNew]);

  /** A step that has never been saved takes its id from its first description. */
  function nameAfterDescription(): void {
    const slug = slugOf(step.description ?? '', '_', 3);
    const wasSaved = base?.document.steps?.some(({ id }) => id === step.id);
    if (slug && slug !== step.id && UNNAMED.test(step.id) && !wasSaved)
      actions.rename(step.id, freshStepId([...steps, ...(base?.document.steps ?? [])], slug));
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
        <StepMenu id={step.id} index={index} steps={steps} actions={actions} />
      </Group>
    </>
  );
}

function StepMenu({
  id,
  index,
  steps,
  actions,
}: {
  id: string;
  index: number;
  steps: Step[];
  actions: StepActions;
}): ReactNode {
  const [typed, setTyped] = useState<string>();
  const fault =
    typed === undefined || typed === id
      ? undefined
      : nameFault(
          typed,
          steps.map((step) => step.id),
        );
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon variant="subtle" color="gray" ml="auto" aria-label={`More for step ${index + 1}`}>
            <Ellipsis />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item
            leftSection={<ArrowUp />}
            disabled={index === 0}
            onClick={() => actions.move(id, index - 1)}
          >
            Move up
          </Menu.Item>
          <Menu.Item
            leftSection={<ArrowDown />}
            disabled={index === steps.length - 1}
            onClick={() => actions.move(id, index + 1)}
          >
            Move down
          </Menu.Item>
          <Menu.Item leftSection={<Copy />} onClick={() => actions.duplicate(id)}>
            Duplicate
          </Menu.Item>
          <Menu.Item leftSection={<Tag />} onClick={() => setTyped(id)}>
            Change its id…
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {typed !== undefined && (
        <ConfirmDialog
          title={`The id of step ${index + 1}`}
          confirmLabel="Change"
          disabled={Boolean(fault) || typed === id}
          onConfirm={() => Promise.resolve(actions.rename(id, typed))}
          onClose={() => setTyped(undefined)}
        >
          <TextInput
            label="Id"
            description="Runs and other steps name it by this. Every reference and goto follows the change."
            data-autofocus
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
            error={fault}
          />
        </ConfirmDialog>
      )}
    </>
  );
}
