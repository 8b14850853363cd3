import type { ItemRef, ItemVerdict, JobName } from '@forge/domain';
import { ModelBusy, type Platform } from '@forge/services';
import { asStepFailure } from '../failures';
import { bulk } from './bulk';
import { evaluate } from './evaluate';
import { generateGoldenSet } from './golden-set';
import { ingest } from './ingest';
import type { Job } from './job';
import { replay } from './replay';
import { updateSlack } from './update-slack';

export const JOBS: Record<JobName, Job> = { ingest, evaluate, replay, generateGoldenSet, updateSlack, bulk };

export async function advanceItem(
  platform: Platform,
  ref: ItemRef,
  signal: AbortSignal,
): Promise<ItemVerdict> {
  try {
    return await JOBS[ref.job].advance(platform, ref, signal);
  } catch (error) {
    if (error instanceof ModelBusy) return { kind: 'wait', forMs: error.waitMs };
    const failure = signal.aborted ? undefined : asStepFailure(error);
    if (!failure) throw error;
    await JOBS[ref.job].note(platform, ref, failure.failure.message);
    return { kind: 'failed', fault: failure.fault, retryAfterMs: failure.retryAfterMs };
  }
}
