import { useSortable } from '@dnd-kit/sortable';
import { CSS } from '@dnd-kit/utilities';
import type { Step } from '@forge/domain';
import { GripVertical, Plus, Trash2 } from 'lucide-react';
import { memo, type ReactNode, useEffect, useRef } from 'react';
import { StepForm } from './step-form';
import { StepHeading } from './step-heading';
import classes from './steps.module.css';
import type { StepActions } from './use-steps';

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
  /** The lists of steps that it holds. */
  children: ReactNode;
}

export const StepCard = memo(function StepCard(props: CardProps): ReactNode {
  const { step, index, ids, isOpen, isNew, problems, actions, onAdd, onDelete, children } = props;
  const { attributes, listeners, setNodeRef, setActivatorNodeRef, transform, transition, isDragging } =
    useSortable({ id: step.id });
  const header = useRef<HTMLDivElement>(null);
  // Closing a tall step above can leave this one off the screen.
  useEffect(() => void (isOpen && header.current?.scrollIntoView({ block: 'nearest' })), [isOpen]);
  const number = ids.indexOf(step.id) + 1;
  const name = `step ${number}`;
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
        aria-label={`Step ${number}`}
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
            onClick={() => onDelete(step.id)}
          >
            <Trash2 />
          </button>
        </div>
        {isOpen && <StepForm step={step} isNew={isNew} actions={actions} />}
        {children && <div className={classes.held}>{children}</div>}
      </div>
    </li>
  );
});
