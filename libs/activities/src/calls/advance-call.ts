import { isCopilotRun } from '@forge/domain';
import { advanceProposal } from '../copilot/proposal';
import type { Work } from '../visit/work';
import { startChild } from './child';
import { type CallProgress, reviewCall } from './review';
import { sendCall } from './send';

/** Takes a tool call or child run as far as it can go: to a question, a child to wait for, or its end. */
export async function advanceCall(work: Work, number: number): Promise<CallProgress> {
  const calls = isCopilotRun(work.plan.run) ? await work.calls() : [];
  if (calls.find((call) => call.number === number)?.request.proposal) return advanceProposal(work, number);
  const next = await work.commit(async (tx) => {
    const review = await reviewCall(tx, work, number);
    return review.kind === 'send' && review.call.kind === 'run' ? startChild(tx, work, review.call) : review;
  });
  return next.kind === 'send' ? sendCall(work, next.call) : next;
}
