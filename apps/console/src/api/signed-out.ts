import { useSyncExternalStore } from 'react';

// The page stays as it is when its session ends, so that nothing typed is lost. What it asks for meanwhile waits.

let waiting: (() => void)[] = [];
const listeners = new Set<() => void>();

function setWaiting(next: (() => void)[]): void {
  waiting = next;
  for (const listener of listeners) listener();
}

function listen(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Has the person asked to sign in again, and resolves once they have. */
export function signInAgain(): Promise<void> {
  return new Promise((resolve) => setWaiting([...waiting, resolve]));
}

export function carryOn(): void {
  for (const resolve of waiting) resolve();
  setWaiting([]);
}

export function useIsSignedOut(): boolean {
  return useSyncExternalStore(listen, () => waiting.length > 0);
}

/** False on a page that needs no session, where nothing would ask. */
export function canSignInAgain(): boolean {
  return listeners.size > 0;
}
