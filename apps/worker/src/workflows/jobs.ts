import { type ItemRef, type ItemVerdict, JOB_ATTEMPTS, type JobName, retryDelay } from '@forge/domain/flow';
import { ActivityFailure, continueAsNew, isCancellation, sleep } from '@temporalio/workflow';
import { advanceItem, giveUpItem, nextItems } from './activities';
import { Execution } from './execution';
import { inPool } from './pool';

const RETRY = { attempts: JOB_ATTEMPTS, delayMs: 1000 };

/** Reads a collection's queued documents. */
export const ingest = (collectionId: string): Promise<void> => work('ingest', collectionId);
/** Previews a bulk retry or cancellation, or carries it out. */
export const bulk = (operationId: string): Promise<void> => work('bulk', operationId);
/** Runs and scores an evaluation's cases. */
export const evaluate = (evaluationRunId: string): Promise<void> => work('evaluate', evaluationRunId);
/** Runs real runs again from their records, and compares each. */
export const replay = (replayId: string): Promise<void> => work('replay', replayId);

/** Has one model write a golden set's items, and another check them. */
export const generateGoldenSet = (generationId: string): Promise<void> =>
  work('generateGoldenSet', generationId);
/** Brings an approval's cards in Slack up to date. */
export const updateSlack = (approvalId: string): Promise<void> => work('updateSlack', approvalId);

/** Does a job's items, a batch at a time, until Postgres has none left. */
async function work(job: JobName, id: string): Promise<void> {
  const execution = new Execution();
  while (!execution.mustPause) {
    const { wakeups } = execution;
    const { items, atOnce } = await nextItems(job, id);
    // A wake-up meanwhile may be for an item that this look came too early for.
    if (items.length === 0 && execution.wakeups === wakeups) return;
    await inPool(
      items,
      atOnce,
      () => execution.mustPause,
      (item) => finish(execution, { job, id, item, alone: atOnce === 1 }),
    );
  }
  await continueAsNew(id);
}

async function finish(execution: Execution, ref: ItemRef): Promise<void> {
  for (let failures = 0; !execution.mustPause;) {
    const verdict = await advanceItem(ref).catch(asFinal);
    if (verdict.kind === 'ended') return;
    if (verdict.kind === 'again') failures = 0;
    else if (verdict.kind === 'wait') await execution.wait(verdict, () => execution.mustPause);
    else {
      const delayMs = retryDelay(RETRY, ++failures, verdict);
      if (delayMs === undefined) return giveUpItem(ref);
      await sleep(delayMs);
    }
  }
}

/** An item that every worker fails on, or dies of, must not hold up the others. */
function asFinal(error: unknown): ItemVerdict {
  if (isCancellation(error) || !(error instanceof ActivityFailure)) throw error;
  return { kind: 'failed', fault: 'final' };
}
