import type { Verdict, WorkRef } from '@forge/domain';
import type { Call } from '@forge/services';
import { StepFailure } from '../failures';
import type { RunActivity } from '../harness';
import { attempt } from '../work/attempt';
import { advanceCall } from './advance-call';

/** A branch, or one of the calls that a model asked for. The model hears how it went, whether well or badly. */
export function advanceRoundCall(activity: RunActivity, ref: WorkRef, number: number): Promise<Verdict> {
  return attempt(activity, ref, async (work) => {
    const progress = await advanceCall(work, number);
    if (progress.kind !== 'closed') return progress;
    failIfGivenUp(progress.call);
    return { kind: 'done', succeeded: progress.call.status === 'succeeded' };
  });
}

/** A person chose to fail the step over this call. Told of a mere error, the model would try it again. */
export function failIfGivenUp({ kind, status, error }: Call): void {
  if (kind !== 'part' && status === 'failed' && error?.code === 'unknown_outcome')
    throw new StepFailure(error.code, error.message);
}
