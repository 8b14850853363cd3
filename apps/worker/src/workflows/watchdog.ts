import { isCancellation, sleep } from '@temporalio/workflow';
import { closeIfStale } from './activities';

/** Runs beside the interpreter. Closing a run cancels its workflow, just as a person's Stop does. */
export async function watchForSilence(runId: string): Promise<void> {
  try {
    for (;;) {
      const verdict = await closeIfStale(runId);
      if (verdict.kind === 'ended') return;
      await sleep(Math.max(1, Math.ceil(verdict.forMs ?? 0)));
    }
  } catch (error) {
    if (!isCancellation(error)) throw error;
  }
}
