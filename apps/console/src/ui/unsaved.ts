import { createContext, type RefObject, useSyncExternalStore } from 'react';

export interface FormState {
  isDirty: boolean;
  /** It has been sent, and waits for the answer. */
  isBusy?: boolean;
}

/** How the form in a dialog tells that dialog whether it may close. */
export const DialogForm = createContext<RefObject<FormState | undefined> | undefined>(undefined);

/** True around what stays on the screen from page to page. */
export const OutlivesPage = createContext(false);

const forms = new Set<{ outlivesPage: boolean }>();
const listeners = new Set<() => void>();

function announce(): void {
  for (const listener of listeners) listener();
}

function listen(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Counts a form as unsaved, until what this returns is called. */
export function holdUnsaved(outlivesPage: boolean): () => void {
  const form = { outlivesPage };
  forms.add(form);
  announce();
  return () => {
    forms.delete(form);
    announce();
  };
}

export const tabHasUnsaved = (): boolean => forms.size > 0;
export const pageHasUnsaved = (): boolean => [...forms].some(({ outlivesPage }) => !outlivesPage);
export const useHasUnsaved = (): boolean => useSyncExternalStore(listen, tabHasUnsaved);
export const confirmDiscard = (): boolean => confirm('Discard what you have entered?');

/** For after the person has agreed to lose it, so that the browser does not ask again. */
export function forgetUnsaved(): void {
  forms.clear();
  announce();
}
