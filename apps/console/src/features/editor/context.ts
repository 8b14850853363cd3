import type { ConfigDefinition, Path, Runnable } from '@forge/domain';
import { createContext, use } from 'react';
import type { Problem } from './problems';
import type { Saved } from './save-version';
import type { Unfinished } from './unfinished';

/** The version that is being edited. */
export interface Base extends Saved {
  document: Runnable;
}

export interface Editing {
  edited: Runnable;
  update: (change: (edited: Runnable) => Runnable) => void;
  /** Undefined until it has been saved. */
  base: Base | undefined;
  problems: Problem[];
  configs: ConfigDefinition[];
  unfinished: Unfinished[];
  /** With no entry, the field's text is JSON again. */
  setUnfinished: (path: Path, entry?: Omit<Unfinished, 'path'>) => void;
}

export const EditingContext = createContext<Editing | null>(null);

/** Whatever calls this renders at every keystroke, so the closed steps of a long list do not. */
export function useEditing(): Editing {
  const editing = use(EditingContext);
  if (!editing) throw new Error('This belongs inside the editor.');
  return editing;
}

/** For a form that uses the editor's fields outside it. */
export const ProblemsContext = createContext<Problem[]>([]);

export function useProblems(): Problem[] {
  return use(EditingContext)?.problems ?? use(ProblemsContext);
}
