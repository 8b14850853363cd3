import {
  childOf,
  copyOfStep,
  deleteStep,
  flatSteps,
  freshStepId,
  moveStep,
  type Path,
  pinPrevious,
  type PlacedStep,
  placeSteps,
  renameStep,
  type Runnable,
  type Shift,
  shiftsBetween,
  type Step,
  type StepKind,
  withValue,
} from '@forge/domain';
import { useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { EditorState } from '../use-edited';
import { KIND_EDITORS } from './kinds';

/** A definition's steps, and its `finally`. */
type Lists = Partial<Pick<Runnable, 'steps' | 'finally'>>;

/** Where a step is to go. */
export interface Spot {
  list: Path;
  index: number;
}

/** The last change to the lists of steps. */
export interface Rearrangement {
  what: string;
  shifts: Shift[];
  before: Lists;
  after: Lists;
}

/** These never change, so that typing in one step renders no other. */
export interface StepActions {
  open: (id: string | undefined) => void;
  add: (kind: StepKind, spot: Spot) => void;
  duplicate: (id: string) => void;
  /** Within its own list. */
  move: (id: string, to: number) => void;
  /** To the end of another list. */
  moveInto: (id: string, list: Path) => void;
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

export function outermostSteps(lists: Lists): Step[] {
  return [...(lists.steps ?? []), ...(lists.finally ?? [])];
}

export function isSame(a: Lists, b: Lists): boolean {
  const [first, second] = [outermostSteps(a), outermostSteps(b)];
  return first.length === second.length && first.every((step, index) => step === second[index]);
}

function stepsAt(lists: Lists, path: Path): Step[] {
  return (path.reduce<unknown>((holder, key) => childOf(holder, key), lists) ?? []) as Step[];
}

function withSteps(edited: Runnable, { steps = [], finally: final = [] }: Lists): Runnable {
  const own = withValue(edited, ['steps'], steps.length === 0 && edited.kind === 'agent' ? undefined : steps);
  return withValue(own, ['finally'], final.length === 0 ? undefined : final);
}

function withInserted(lists: Lists, { list, index }: Spot, step: Step): Lists {
  return withValue(lists, list, stepsAt(lists, list).toSpliced(index, 0, step));
}

function numberIn(lists: Lists, id: string): number {
  return flatSteps(lists).findIndex((step) => step.id === id) + 1;
}

/** The number that a step would have there. */
export function numberAt(lists: Lists, spot: Spot): number {
  return numberIn(withInserted(lists, spot, { id: '', approval: true }), '');
}

export function useSteps(
  { edited, base, update, recordRename }: EditorState,
  firstOpen: string | undefined,
): Steps {
  const [openId, setOpenId] = useState(firstOpen);
  const [addedId, setAddedId] = useState<string>();
  const [last, setLast] = useState<Rearrangement>();
  const current = useRef<Lists>(edited);
  const saved = useRef<Lists>({});
  useLayoutEffect(() => {
    current.current = edited;
    saved.current = base?.document ?? {};
  });

  const actions = useMemo((): StepActions => {
    const keys = new Map<string, number>();
    let issued = 0;
    const keyOf = (id: string): number => keys.get(id) ?? (keys.set(id, ++issued), issued);
    const placeOf = (id: string): PlacedStep<Step> =>
      placeSteps(current.current).find(({ step }) => step.id === id)!;
    const rearrange = (what: string, after: Lists, quietly?: boolean): void => {
      const before = current.current;
      const shifts = shiftsBetween(before, after);
      update((each) => withSteps(each, after));
      setLast(quietly && shifts.length === 0 ? undefined : { what, shifts, before, after });
    };
    const insert = (model: Step, spot: Spot): void => {
      // With the id of a saved step that was deleted, a merge would take it for that step.
      const others = [current.current, saved.current].flatMap(outermostSteps);
      const step = copyOfStep(model, freshStepId(others, model.id), others);
      const after = withInserted(current.current, spot, step);
      rearrange(`Added step ${numberIn(after, step.id)}.`, after, true);
      setOpenId(step.id);
      setAddedId(step.id);
    };
    const moveTo = (id: string, after: Lists): void =>
      rearrange(`Step ${numberIn(current.current, id)} is now step ${numberIn(after, id)}.`, after);
    return {
      keyOf,
      open(id) {
        setOpenId(id);
        setAddedId(undefined);
      },
      add: (kind, spot) =>
        insert({ ...KIND_EDITORS[kind].blank, id: kind === 'steps' ? 'block' : kind }, spot),
      duplicate(id) {
        const { step, list, index } = placeOf(id);
        insert(step, { list: list.path, index: index + 1 });
      },
      move(id, to) {
        const { list, index } = placeOf(id);
        moveTo(id, withValue(current.current, list.path, moveStep(list.steps, index, to)));
      },
      moveInto(id, list) {
        const { step, path } = placeOf(id);
        // At the end of its list, the copy shifts no path.
        const index = stepsAt(current.current, list).length;
        moveTo(id, withValue(withInserted(current.current, { list, index }, step), path, undefined));
      },
      remove(id) {
        const { path, steps } = placeOf(id).list;
        rearrange(
          `Deleted step ${numberIn(current.current, id)}.`,
          withValue(current.current, path, deleteStep(steps, id)),
        );
      },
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
        const was = current.current;
        const { step, path } = placeOf(id);
        const after = withValue(was, path, pinPrevious(step, pin));
        update((each) => withSteps(each, after));
        setLast(
          (change) =>
            change && {
              ...change,
              shifts: change.shifts.filter((each) => each !== shift),
              after: isSame(change.after, was) ? after : change.after,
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
