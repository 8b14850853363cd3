import type { startBackground } from './background';
import type { ShelvedStack } from './stack';

export interface ShelvedWorld {
  stack: ShelvedStack;
  modelPort: number;
  operatorCookie: string;
  scenesSoFar: number;
}

/** What one of jest's workers keeps from one test file to the next. `environment.ts` provides it. */
export interface Shelf {
  /** By their settings. */
  worlds: Map<string, ShelvedWorld>;
  /** Loaded outside the file's sandbox, so that the process can outlast it. */
  startBackground: typeof startBackground;
  /** A failed test may have left its stack in any state. */
  hasFailed: boolean;
}

declare global {
  var shelf: Shelf | undefined;
}
