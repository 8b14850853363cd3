import { holdersOf, nameFault, placeSteps, type Step, type StepList, stepListsOf } from '@forge/domain';
import { ActionIcon, Menu, NativeSelect, TextInput } from '@mantine/core';
import { ArrowDown, ArrowUp, Copy, CornerDownRight, Ellipsis, Tag } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ConfirmDialog } from '../../../ui/confirm-dialog';
import { capitalised } from '../../../ui/format';
import { useEditing } from '../context';
import { listPhrase } from '../words';
import type { StepActions } from './use-steps';

export function StepMenu({ id, actions }: { id: string; actions: StepActions }): ReactNode {
  const { edited } = useEditing();
  const places = placeSteps(edited);
  const ids = places.map(({ step }) => step.id);
  const number = ids.indexOf(id) + 1;
  const { index = 0, list } = places[number - 1] ?? {};
  const isWithin = ({ holder }: StepList<Step>): boolean =>
    holder !== undefined && [holder, ...holdersOf(holder)].some(({ step }) => step.id === id);
  const targets = stepListsOf<Step>({ steps: [], finally: [], ...edited }).filter(
    (each) => !isWithin(each) && each.path.join() !== list?.path.join(),
  );
  const [chosen, setChosen] = useState<number>();
  const [typed, setTyped] = useState<string>();
  const fault = typed === undefined || typed === id ? undefined : nameFault(typed, ids);
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon variant="subtle" color="gray" ml="auto" aria-label={`More for step ${number}`}>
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
            disabled={index + 1 === list?.steps.length}
            onClick={() => actions.move(id, index + 1)}
          >
            Move down
          </Menu.Item>
          <Menu.Item leftSection={<CornerDownRight />} onClick={() => setChosen(0)}>
            Move into…
          </Menu.Item>
          <Menu.Item leftSection={<Copy />} onClick={() => actions.duplicate(id)}>
            Duplicate
          </Menu.Item>
          <Menu.Item leftSection={<Tag />} onClick={() => setTyped(id)}>
            Change its id…
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {chosen !== undefined && (
        <ConfirmDialog
          title={`Move step ${number}`}
          confirmLabel="Move"
          onConfirm={() => Promise.resolve(actions.moveInto(id, targets[chosen]!.path))}
          onClose={() => setChosen(undefined)}
        >
          <NativeSelect
            label="To the end of"
            data-autofocus
            data={targets.map((each, at) => ({
              value: String(at),
              label: capitalised(listPhrase(ids, each)),
            }))}
            value={String(chosen)}
            onChange={({ target }) => setChosen(Number(target.value))}
          />
        </ConfirmDialog>
      )}
      {typed !== undefined && (
        <ConfirmDialog
          title={`The id of step ${number}`}
          confirmLabel="Change"
          disabled={Boolean(fault) || typed === id}
          isDirty={typed !== id}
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
