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
import { SortableContext, useSortable, verticalListSortingStrategy } from '@dnd-kit/sortable';
import { CSS } from '@dnd-kit/utilities';
import type { Step } from '@forge/domain';
import { Button } from '@mantine/core';
import { GripVertical, ListOrdered, Plus, Trash2 } from 'lucide-react';
import { memo, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { unlessRepeated } from '../../../ui/clicks';
import { EmptyState } from '../../../ui/states';
import { useEditing } from '../context';
import { OwnProblems } from '../fields/basic';
import { stepIndexOf } from '../problems';
import { AddStepDialog } from './add-step-dialog';
import { ChangeNotice } from './change-notice';
import { nearestPlace, nextPlace } from './dragging';
import { StepForm } from './step-form';
import { StepHeading } from './step-heading';
import classes from './steps.module.css';
import { useDeleteStep } from './use-delete-step';
import type { StepActions, Steps } from './use-steps';

const POINTER = { activationConstraint: { distance: 4 } };
const KEYBOARD = { coordinateGetter: nextPlace, scrollBehavior: 'auto' } as const;
const VERTICAL: Modifier[] = [({ transform }) => ({ ...transform, x: 0 })];

function announcementsFor(ids: string[]): Announcements {
  const number = ({ id }: { id: UniqueIdentifier }): number => ids.indexOf(String(id)) + 1;
  return {
    onDragStart: ({ active }) => `Picked up step ${number(active)}.`,
    onDragOver: ({ over }) => (over ? `At position ${number(over)} of ${ids.length}.` : undefined),
    onDragEnd: ({ over }) => (over ? `Dropped at position ${number(over)}.` : undefined),
    onDragCancel: ({ active }) => `Step ${number(active)} stays where it was.`,
  };
}

/** The same array for as long as the order is the same. */
function useIds(steps: Step[]): string[] {
  const joined = steps.map(({ id }) => id).join();
  return useMemo(() => (joined ? joined.split(',') : []), [joined]);
}

export function StepList({ openId, addedId, last, actions }: Steps): ReactNode {
  const { draft, problems } = useEditing();
  const steps = draft.steps ?? [];
  const ids = useIds(steps);
  const [addingAt, setAddingAt] = useState<number>();
  const deleting = useDeleteStep(actions);
  const pointer = useSensor(PointerSensor, POINTER);
  const keyboard = useSensor(KeyboardSensor, KEYBOARD);
  const sensors = useSensors(pointer, keyboard);
  const accessibility = useMemo(() => ({ announcements: announcementsFor(ids) }), [ids]);
  const faulty = problems.map(stepIndexOf);
  const drop = ({ active, over }: DragEndEvent): void => {
    if (over && over.id !== active.id) actions.move(String(active.id), ids.indexOf(String(over.id)));
  };
  const addLast = (
    <Button
      variant="default"
      leftSection={<Plus />}
      w="fit-content"
      onClick={() => setAddingAt(steps.length)}
    >
      Add step
    </Button>
  );

  return (
    <>
      <OwnProblems path={['steps']} />
      {steps.length === 0 ? (
        <EmptyState icon={ListOrdered} title="No steps" action={addLast}>
          {draft.kind === 'agent'
            ? 'With none, the agent answers its input in one go. Add steps to make it follow a fixed procedure.'
            : 'A workflow needs at least one. They run in order, unless one stops or jumps.'}
        </EmptyState>
      ) : (
        <div>
          <DndContext
            sensors={sensors}
            modifiers={VERTICAL}
            collisionDetection={nearestPlace}
            accessibility={accessibility}
            onDragEnd={drop}
          >
            <SortableContext items={ids} strategy={verticalListSortingStrategy}>
              <ol className={classes.list} aria-label="Steps">
                {steps.map((step, index) => (
                  <StepCard
                    key={actions.keyOf(step.id)}
                    step={step}
                    index={index}
                    ids={ids}
                    isOpen={step.id === openId}
                    isNew={step.id === addedId}
                    problems={faulty.filter((each) => each === index).length}
                    actions={actions}
                    onAdd={setAddingAt}
                    onDelete={deleting.ask}
                  />
                ))}
              </ol>
            </SortableContext>
          </DndContext>
          {addLast}
        </div>
      )}
      <ChangeNotice change={last} actions={actions} />
      {addingAt !== undefined && (
        <AddStepDialog index={addingAt} actions={actions} onClose={() => setAddingAt(undefined)} />
      )}
      {deleting.dialog}
    </>
  );
}

interface CardProps {
  step: Step;
  index: number;
  ids: string[];
  isOpen: boolean;
  isNew: boolean;
  problems: number;
  actions: StepActions;
  onAdd: (index: number) => void;
  onDelete: (id: string) => void;
}

const StepCard = memo(function StepCard(props: CardProps): ReactNode {
  const { step, index, ids, isOpen, isNew, problems, actions, onAdd, onDelete } = props;
  const { attributes, listeners, setNodeRef, setActivatorNodeRef, transform, transition, isDragging } =
    useSortable({ id: step.id });
  const header = useRef<HTMLDivElement>(null);
  // Closing a tall step above can leave this one off the screen.
  useEffect(() => void (isOpen && header.current?.scrollIntoView({ block: 'nearest' })), [isOpen]);
  const name = `step ${index + 1}`;
  return (
    <li
      ref={setNodeRef}
      className={classes.item}
      data-dragging={isDragging || undefined}
      style={{ transform: CSS.Translate.toString(transform), transition }}
    >
      <button
        type="button"
        className={classes.between}
        aria-label={`Add step before ${name}`}
        onClick={() => onAdd(index)}
      >
        <span>
          <Plus /> Add step
        </span>
      </button>
      <div
        role="group"
        aria-label={`Step ${index + 1}`}
        className={classes.card}
        data-open={isOpen || undefined}
      >
        <div ref={header} className={classes.header}>
          <button
            type="button"
            ref={setActivatorNodeRef}
            className={classes.grip}
            aria-label={`Move ${name}`}
            {...attributes}
            {...listeners}
          >
            <GripVertical />
          </button>
          <button
            type="button"
            className={classes.heading}
            aria-expanded={isOpen}
            onClick={() => actions.open(isOpen ? undefined : step.id)}
          >
            <StepHeading step={step} ids={ids} problems={problems} />
          </button>
          <button
            type="button"
            className={classes.icon}
            aria-label={`Delete ${name}`}
            onClick={unlessRepeated(() => onDelete(step.id))}
          >
            <Trash2 />
          </button>
        </div>
        {isOpen && <StepForm step={step} index={index} isNew={isNew} actions={actions} />}
      </div>
    </li>
  );
});
