import { STEP_KINDS, type StepKind } from '@forge/domain';
import type { ReactNode } from 'react';
import { Dialog } from '../../../ui/dialog';
import { useEditing } from '../context';
import { KIND_EDITORS } from './kinds';
import classes from './steps.module.css';
import { numberAt, type Spot, type StepActions } from './use-steps';

export function AddStepDialog({
  spot,
  actions,
  onClose,
}: {
  spot: Spot;
  actions: StepActions;
  onClose: () => void;
}): ReactNode {
  const { edited } = useEditing();
  const add = (kind: StepKind): void => {
    onClose();
    actions.add(kind, spot);
  };
  return (
    <Dialog title={`Add step ${numberAt(edited, spot)}`} onClose={onClose}>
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
