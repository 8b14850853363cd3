import type { Platform } from '@forge/services';

export const PROCESS = Symbol('process');

export interface ApiProcess {
  platform: Platform;
  /** Whether the first-start work, which waits for the migrations, is done. */
  bootstrapped: boolean;
  /** Aborts when the process is asked to stop, so that replies which wait for a run can end. */
  stopping: AbortSignal;
}
