import {
  type Announcements,
  DndContext,
  type DragEndEvent,
  KeyboardSensor,
  type Modifier,
  PointerSensor,
  type UniqueIdentifier,
  useSensor,
  useSensors,
} from '@dnd-kit/core';
import { SortableContext, verticalListSortingStrategy } from '@dnd-kit/sortable';
import { listsIn, type Path, placeSteps, type Step, type StepList as StepsInOrder } from '@forge/domain';
import { Button } from '@mantine/core';
import { ListOrdered, Plus } from 'lucide-react';
import { type ReactNode, useCallback, useMemo, useState } from 'react';
import { EmptyState } from '../../../ui/states';
import { useEditing } from '../context';
import { OwnProblems } from '../fields/basic';
import { AddButton } from '../fields/rows';
import { stepOfProblem } from '../problems';
import { AddStepDialog } from './add-step-dialog';
import { ChangeNotice } from './change-notice';
import { nearestPlace, nextPlace } from './dragging';
import { StepCard } from './step-card';
import classes from './steps.module.css';
import { useDeleteStep } from './use-delete-step';
import type { Spot, Steps } from './use-steps';

const POINTER = { activationConstraint: { distance: 4 } };
const KEYBOARD = { coordinateGetter: nextPlace, scrollBehavior: 'auto' } as const;
const VERTICAL: Modifier[] = [({ transform }) => ({ ...transform, x: 0 })];

function announcementsFor(own: string[], ids: string[]): Announcements {
  const number = ({ id }: { id: UniqueIdentifier }): number => ids.indexOf(String(id)) + 1;
  const position = ({ id }: { id: UniqueIdentifier }): number => own.indexOf(String(id)) + 1;
  return {
    onDragStart: ({ active }) => `Picked up step ${number(active)}.`,
    onDragOver: ({ over }) => (over ? `At position ${position(over)} of ${own.length}.` : undefined),
    onDragEnd: ({ over }) => (over ? `Dropped at position ${position(over)}.` : undefined),
    onDragCancel: ({ active }) => `Step ${number(active)} stays where it was.`,
  };
}

/** The same array for as long as it has the same words, none of which has a comma. */
function useStable(words: string[]): string[] {
  const joined = words.join();
  return useMemo(() => (joined ? joined.split(',') : []), [joined]);
}

/** What every list of the edit shares. */
interface Shared extends Omit<Steps, 'last'> {
  /** Of all the steps, in the order of their numbers. */
  ids: string[];
  /** The step of each problem. */
  faulty: (string | undefined)[];
  onAdd: (spot: Spot) => void;
  onDelete: (id: string) => void;
}

export function StepList({ last, ...steps }: Steps): ReactNode {
  const { edited, problems } = useEditing();
  const { actions } = steps;
  const places = placeSteps(edited);
  const [adding, setAdding] = useState<Spot>();
  const deleting = useDeleteStep(actions);
  const shared: Shared = {
    ...steps,
    ids: useStable(places.map(({ step }) => step.id)),
    faulty: problems.map((problem) => stepOfProblem(places, problem)?.step.id),
    onAdd: setAdding,
    onDelete: deleting.ask,
  };
  const [own, final] = [edited.steps ?? [], edited.finally ?? []];
  const addLast = (
    <Button
      variant="default"
      leftSection={<Plus />}
      w="fit-content"
      onClick={() => setAdding({ list: ['steps'], index: own.length })}
    >
      Add step
    </Button>
  );

  return (
    <>
      <OwnProblems path={['steps']} />
      {own.length === 0 ? (
        <EmptyState icon={ListOrdered} title="No steps" action={addLast}>
          {edited.kind === 'agent'
            ? 'With none, the agent answers its input in one go. Add steps to make it follow a fixed procedure.'
            : 'A workflow needs at least one. They run in order, unless one stops or jumps.'}
        </EmptyState>
      ) : (
        <div>
          <Cards label="Steps" path={['steps']} steps={own} shared={shared} />
          {addLast}
        </div>
      )}
      {places.length > 0 && (
        <InnerList
          title="Finally"
          hint="These run after any ending, once the undos are done."
          phrase="the final steps"
          list={{ path: ['finally'], steps: final }}
          shared={shared}
        />
      )}
      <ChangeNotice change={last} actions={actions} />
      {adding && <AddStepDialog spot={adding} actions={actions} onClose={() => setAdding(undefined)} />}
      {deleting.dialog}
    </>
  );
}

interface InnerProps {
  title?: string | undefined;
  hint?: string;
  phrase: string;
  list: Pick<StepsInOrder<Step>, 'path' | 'steps'>;
  shared: Shared;
}

function InnerList({ title, hint, phrase, list: { path, steps }, shared }: InnerProps): ReactNode {
  return (
    <div className={classes.inner}>
      {title && (
        <div className={classes.innerTitle}>
          {title} {hint && <span className={classes.hint}>{hint}</span>}
        </div>
      )}
      <OwnProblems path={path} />
      {steps.length > 0 && <Cards label={`In ${phrase}`} path={path} steps={steps} shared={shared} />}
      <AddButton onClick={() => shared.onAdd({ list: path, index: steps.length })}>Add to {phrase}</AddButton>
    </div>
  );
}

function Cards({
  label,
  path,
  steps,
  shared,
}: {
  label: string;
  path: Path;
  steps: Step[];
  shared: Shared;
}): ReactNode {
  const { ids, openId, addedId, faulty, actions, onAdd, onDelete } = shared;
  const own = useStable(steps.map(({ id }) => id));
  const list = useStable(path.map(String));
  const addAt = useCallback((index: number) => onAdd({ list, index }), [list, onAdd]);
  const pointer = useSensor(PointerSensor, POINTER);
  const keyboard = useSensor(KeyboardSensor, KEYBOARD);
  const sensors = useSensors(pointer, keyboard);
  const accessibility = useMemo(() => ({ announcements: announcementsFor(own, ids) }), [own, ids]);
  const drop = ({ active, over }: DragEndEvent): void => {
    if (over && over.id !== active.id) actions.move(String(active.id), own.indexOf(String(over.id)));
  };

  function innerLists(step: Step, index: number): ReactNode {
    const lists = listsIn(step);
    const holder = `step ${ids.indexOf(step.id) + 1}`;
    return lists.length === 0
      ? undefined
      : lists.map(({ branch, ...inner }) => (
          <InnerList
            key={branch ?? ''}
            title={branch}
            phrase={branch === undefined ? holder : `the branch ${branch} of ${holder}`}
            list={{ ...inner, path: [...path, index, ...inner.path] }}
            shared={shared}
          />
        ));
  }

  return (
    <DndContext
      sensors={sensors}
      modifiers={VERTICAL}
      collisionDetection={nearestPlace}
      accessibility={accessibility}
      onDragEnd={drop}
    >
      <SortableContext items={own} strategy={verticalListSortingStrategy}>
        <ol className={classes.list} aria-label={label}>
          {steps.map((step, index) => (
            <StepCard
              key={actions.keyOf(step.id)}
              step={step}
              index={index}
              ids={ids}
              isOpen={step.id === openId}
              isNew={step.id === addedId}
              problems={faulty.filter((id) => id === step.id).length}
              actions={actions}
              onAdd={addAt}
              onDelete={onDelete}
            >
              {innerLists(step, index)}
            </StepCard>
          ))}
        </ol>
      </SortableContext>
    </DndContext>
  );
}
