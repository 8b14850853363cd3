import { isReportedFailure, OWN_CALL } from '@forge/domain';
import type { Call } from '@forge/services';
import { addCalls, type NewCall, type RunTransaction, updateCall } from '@forge/services/journal';
import { Rejection, StepFailure } from '../failures';
import { outputOf } from '../work/output';
import type { Performed } from '../work/step-handler';
import type { Work } from '../work/work';
import { advanceCall } from './advance-call';
import { loseSend } from './questions';

export type CallSpec = Pick<NewCall, 'kind' | 'name' | 'repeatable' | 'gate' | 'request' | 'approvalId'>;

/**
 * For a step that is one call. A new call is made only at first, and in a retry after a failure; `describe` is then
 * given the failed one. If that may have been carried out, the retry asks a person instead.
 */
export async function performOwnCall(
  work: Work,
  describe: (failed: Call | undefined) => Promise<CallSpec> | CallSpec,
): Promise<Performed> {
  const { attempt } = work.ref;
  const last = (await work.calls()).findLast(({ key }) => key === OWN_CALL);
  let number = last?.number ?? 0;
  const isRetry = last?.status === 'failed' && last.attempt < attempt;
  if (isRetry && last.inDoubt && !last.repeatable && !work.plan.policy.follows) {
    work.defer((tx) => reopen(tx, work, last));
  } else if (!last || isRetry) {
    const call = { ...(await describe(last)), ...(await work.newCallKey()), key: OWN_CALL, attempt };
    work.defer((tx) => addCalls(tx, [{ ...call, status: 'ready' }]));
    number = call.number;
  }

  const progress = await advanceCall(work, number);
  if (progress.kind !== 'closed') return progress;
  const { status, result, error } = progress.call;
  if (status === 'succeeded' && result) return { kind: 'output', value: outputOf(result) };
  if (status === 'denied' && error) throw new Rejection(error);
  const retryable =
    isReportedFailure(error) || error?.code === 'gateway_error' || error?.code === 'child_failed';
  throw new StepFailure(
    error?.code ?? 'internal',
    error?.message ?? 'The call was lost.',
    retryable ? 'retryable' : 'final',
  );
}

/** The step is one call, and that has succeeded. */
export function isOwnCallDone(calls: Call[]): boolean {
  return calls.findLast(({ key }) => key === OWN_CALL)?.status === 'succeeded';
}

async function reopen(tx: RunTransaction, { plan, ref }: Work, failed: Call): Promise<void> {
  const call = await updateCall(tx, failed, { attempt: ref.attempt, endedAt: null });
  await loseSend(tx, plan, ref, call, failed.error?.message ?? '');
}
