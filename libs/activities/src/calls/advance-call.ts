import { readCall } from '@forge/services/journal';
import type { Work } from '../work/work';
import { startChild } from './child';
import { isCommitInDoubt, settleCommit } from './commits';
import { effectHandlerOf } from './effect-handler';
import type { CallProgress } from './progress';
import { reviewStored } from './review';
import { sendCall } from './send';

/** Takes a tool call or child run as far as it can go: to a question, a child to wait for, or its end. */
export async function advanceCall(work: Work, number: number): Promise<CallProgress> {
  const next = await work.commit(async (tx) => {
    const call = await readCall(tx, work.callKey(number));
    const handler = effectHandlerOf(call);
    if (handler && 'advance' in handler && !work.plan.policy.follows)
      return { kind: 'own', handler } as const;
    if (isCommitInDoubt(call)) return { kind: 'inDoubt', call } as const;
    const review = await reviewStored(tx, work, call);
    return review.kind === 'send' && call.kind === 'run' ? startChild(tx, work, review.call) : review;
  });
  if (next.kind === 'own') return next.handler.advance(work, number);
  if (next.kind === 'inDoubt') return settleCommit(work, next.call).then(() => advanceCall(work, number));
  return next.kind === 'send' ? sendCall(work, next.call) : next;
}
