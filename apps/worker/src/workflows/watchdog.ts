import { condition, isCancellation } from '@temporalio/workflow';
import { closeIfStale } from './activities';
import type { Execution } from './execution';

/** Runs beside the interpreter. Closing a run cancels its workflow, just as a person's Stop does. */
export async function watchForSilence(runId: string, execution: Execution): Promise<void> {
  try {
    for (;;) {
      const { wakeups } = execution;
      const verdict = await closeIfStale(runId);
      if (verdict.kind === 'ended') return;
      // A claim or a decision ends a wait in which it looks only rarely.
      await condition(() => execution.wakeups > wakeups, Math.max(1, Math.ceil(verdict.forMs ?? 0)));
    }
  } catch (error) {
    if (!isCancellation(error)) throw error;
  }
}
