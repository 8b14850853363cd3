import { GENERATION_MS, retryDelay } from '@forge/domain/flow';
import { ActivityFailure, isCancellation, sleep } from '@temporalio/workflow';
import { advanceGeneration, failGeneration } from './activities';
import { TIMED_OUT, within } from './timers';

/** Has a model draft an agent, and repair the draft until it is valid. The drafts are in Postgres. */
export async function generate(id: string): Promise<void> {
  const ended = await within(GENERATION_MS, () => draftUntilEnded(id)).catch((error: unknown) => {
    // Whoever cancels it has ended it already.
    if (isCancellation(error) || !(error instanceof ActivityFailure)) throw error;
    return false;
  });
  if (ended !== true) await failGeneration(id, ended === TIMED_OUT);
}

async function draftUntilEnded(id: string): Promise<boolean> {
  for (let failures = 0; ;) {
    const verdict = await advanceGeneration(id);
    if (verdict.kind === 'ended') return true;
    if (verdict.kind === 'again') continue;
    const delayMs = verdict.kind === 'wait' ? verdict.forMs : retryDelay(undefined, ++failures, verdict);
    if (delayMs === undefined) return false;
    await sleep(delayMs);
  }
}
