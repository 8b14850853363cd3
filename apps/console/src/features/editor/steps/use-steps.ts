import {
  copyOfStep,
  deleteStep,
  freshStepId,
  moveStep,
  pinPrevious,
  renameStep,
  type Runnable,
  type Shift,
  shiftsBetween,
  type Step,
  type StepKind,
  withValue,
} from '@forge/domain';
import { useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { DraftState } from '../use-draft';
import { KIND_EDITORS } from './kinds';

/** The last change to the list of steps. */
export interface Rearrangement {
  what: string;
  shifts: Shift[];
  before: Step[];
  after: Step[];
}

/** These never change, so that typing in one step renders no other. */
export interface StepActions {
  open: (id: string | undefined) => void;
  add: (kind: StepKind, index: number) => void;
  duplicate: (id: string) => void;
  move: (id: string, to: number) => void;
  remove: (id: string) => void;
  rename: (from: string, to: string) => void;
  pin: (shift: Shift) => void;
  undo: (change: Rearrangement) => void;
  dismiss: () => void;
  /** A React key that outlives a rename. */
  keyOf: (id: string) => number;
}

export interface Steps {
  openId: string | undefined;
  /** The step that was just added, which takes the focus. */
  addedId: string | undefined;
  last: Rearrangement | undefined;
  actions: StepActions;
}

function withSteps(draft: Runnable, steps: Step[]): Runnable {
  return withValue(draft, ['steps'], steps.length === 0 && draft.kind === 'agent' ? undefined : steps);
}

export function useSteps(
  { draft, base, update, recordRename }: DraftState,
  firstOpen: string | undefined,
): Steps {
  const [openId, setOpenId] = useState(firstOpen);
  const [addedId, setAddedId] = useState<string>();
  const [last, setLast] = useState<Rearrangement>();
  const current = useRef(draft.steps ?? []);
  const saved = useRef<Step[]>([]);
  useLayoutEffect(() => {
    current.current = draft.steps ?? [];
    saved.current = base?.document.steps ?? [];
  });

  const actions = useMemo((): StepActions => {
    const keys = new Map<string, number>();
    let issued = 0;
    const keyOf = (id: string): number => keys.get(id) ?? (keys.set(id, ++issued), issued);
    const indexOf = (id: string): number => current.current.findIndex((step) => step.id === id);
    const rearrange = (what: string, after: Step[], quietly?: boolean): void => {
      const before = current.current;
      const shifts = shiftsBetween(before, after);
      update((each) => withSteps(each, after));
      setLast(quietly && shifts.length === 0 ? undefined : { what, shifts, before, after });
    };
    const insert = (model: Step, index: number): void => {
      // With the id of a saved step that was deleted, a merge would take it for that step.
      const step = copyOfStep(model, freshStepId([...current.current, ...saved.current], model.id));
      rearrange(`Added step ${index + 1}.`, current.current.toSpliced(index, 0, step), true);
      setOpenId(step.id);
      setAddedId(step.id);
    };
    return {
      keyOf,
      open(id) {
        setOpenId(id);
        setAddedId(undefined);
      },
      add: (kind, index) => insert({ ...KIND_EDITORS[kind].blank, id: kind }, index),
      duplicate: (id) => insert(current.current[indexOf(id)]!, indexOf(id) + 1),
      move: (id, to) =>
        rearrange(
          `Step ${indexOf(id) + 1} is now step ${to + 1}.`,
          moveStep(current.current, indexOf(id), to),
        ),
      remove: (id) => rearrange(`Deleted step ${indexOf(id) + 1}.`, deleteStep(current.current, id)),
      rename(from, to) {
        keys.set(to, keyOf(from)).delete(from);
        update((each) => renameStep(each, from, to));
        recordRename(from, to);
        setOpenId((id) => (id === from ? to : id));
        setAddedId(undefined);
        const follow = (id: string): string => (id === from ? to : id);
        const renamed = (shift: Shift): Shift => ({
          ...shift,
          step: follow(shift.step),
          pin: shift.pin && follow(shift.pin),
        });
        setLast((change) => change && { ...change, shifts: change.shifts.map(renamed) });
      },
      pin(shift) {
        const { step: id, pin } = shift;
        if (!pin) return;
        const after = current.current.map((step) => (step.id === id ? pinPrevious(step, pin) : step));
        const was = current.current;
        update((each) => withSteps(each, after));
        setLast(
          (change) =>
            change && {
              ...change,
              shifts: change.shifts.filter((each) => each !== shift),
              after: change.after === was ? after : change.after,
            },
        );
      },
      undo({ before }) {
        update((each) => withSteps(each, before));
        setLast(undefined);
      },
      dismiss: () => setLast(undefined),
    };
  }, [update, recordRename]);
  return { openId, addedId, last, actions };
}
