import type { MouseEvent } from 'react';

/** For a button whose row goes away: the second click of a double click would land on the next row's. */
export function unlessRepeated(act: () => void): (event: MouseEvent) => void {
  return ({ detail }) => {
    if (detail <= 1) act();
  };
}
