import type { Platform } from '@forge/services';

export const PROCESS = Symbol('process');

export interface ApiProcess {
  platform: Platform;
  /** Whether the first-start work, which waits for the migrations, is done. */
  bootstrapped: boolean;
  /** Aborts when the process is asked to stop. It ends the waits that a client can take up again elsewhere. */
  draining: AbortSignal;
  /** Aborts when it can wait no longer for the others. */
  stopping: AbortSignal;
}
