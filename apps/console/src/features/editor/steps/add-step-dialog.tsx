import { STEP_KINDS, type StepKind } from '@forge/domain';
import type { ReactNode } from 'react';
import { Dialog } from '../../../ui/dialog';
import { KIND_EDITORS } from './kinds';
import classes from './steps.module.css';
import type { StepActions } from './use-steps';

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
