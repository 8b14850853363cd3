import { childOf, type Json, type Step, withValue } from '@forge/domain';
import { useState } from 'react';
import type { Slot } from '../../slot';

/** Changes what a step calls. Its `values` were meant for the old one, so they go, and return if that is chosen again. */
export function useRetarget<S extends Step>(
  slot: Slot<S>,
  target: keyof S & string,
  values: keyof S & string,
): (name: string) => void {
  const [given] = useState(() => new Map<Json | undefined, Json | undefined>());
  return (name) => {
    given.set(childOf(slot.value, target), childOf(slot.value, values));
    slot.set(withValue(withValue(slot.value, [target], name), [values], given.get(name)));
  };
}
