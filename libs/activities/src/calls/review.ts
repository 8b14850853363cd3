import { isDeepStrictEqual } from 'node:util';
import { type ApprovalOptions, effectOf, isOpenCall, isStub } from '@forge/domain';
import { Approval, type Call, FileRefused } from '@forge/services';
import {
  abandonCall,
  applyDeadlines,
  deciderOf,
  getRow,
  isWindingDown,
  readCall,
  type RunTransaction,
  updateCall,
  waitFor,
  wasGivenKnowingly,
} from '@forge/services/journal';
import { failureOf } from '../failures';
import { refusalOf } from '../work/refusal';
import type { Work } from '../work/work';
import { followChild } from './child';
import type { CallProgress } from './progress';
import { askIfSentBefore, askToSend, loseSend, mayHaveBeenMade } from './questions';
import { answerFromRecord } from './recorded';
import { isStubbed, stubbedResult } from './stubs';

/** With the approval, unspent, that this send rests on. */
export interface Cleared {
  kind: 'send';
  call: Call;
  approval?: Approval;
}

/** Its run is cancelled as soon as the calls that are in flight beside it have come back. */
const WINDING_DOWN_POLL_MS = 5000;

const WORKER_LOST = 'The worker that sent it was lost before the answer came.';

/**
 * Decides from the call's row and its approval's row alone whether it may be sent. No signal has a say,
 * and a send is recorded in the very transaction in which this last said yes.
 */
export async function reviewCall(
  tx: RunTransaction,
  work: Work,
  number: number,
): Promise<CallProgress | Cleared> {
  return reviewStored(tx, work, await readCall(tx, work.callKey(number)));
}

/** For a call that has been read in this transaction. */
export async function reviewStored(
  tx: RunTransaction,
  work: Work,
  stored: Call,
): Promise<CallProgress | Cleared> {
  let call = stored;
  if (!isOpenCall(call.status)) return { kind: 'closed', call };
  const recorded = await answerFromRecord(tx, work, call);
  if (recorded) return recorded;
  if (!call.childRunId && (await isStubbed(tx, work, call))) {
    const result = stubbedResult(work, call);
    const gate = isStub(call.gate) ? call.gate : 'stub';
    return {
      kind: 'closed',
      call: await updateCall(tx, call, { status: 'succeeded', gate, startedAt: tx.now, result }),
    };
  }
  if (call.childRunId) return followChild(tx, work, call, call.childRunId);
  if (await isWindingDown(tx, work.plan.run)) {
    if (call.status === 'started') await abandonCall(tx, call, failureOf('lost', WORKER_LOST));
    return { kind: 'wait', forMs: WINDING_DOWN_POLL_MS };
  }
  if (call.status === 'started') call = await loseSend(tx, work.plan, work.ref, call, WORKER_LOST);

  const latest = call.approvalId ? await getRow(tx.manager, Approval, { id: call.approvalId }) : undefined;
  if (latest && !latest.spentAt) return followAnswer(tx, work, call, await applyDeadlines(tx, latest));
  // However it came to be unknown, it does not leave again without the question about that.
  if (call.status === 'unknown')
    return reviewStored(tx, work, await loseSend(tx, work.plan, work.ref, call, call.error?.message ?? ''));

  const free = call.gate === 'none' || (call.gate === 'covered' && call.sends === 0);
  return free && !mayHaveBeenMade(work.plan, call) ? clear(tx, work, call) : ask(tx, work, call);
}

/** The question about an earlier try comes last, so that taking a call as done gets round no approval. */
async function clear(
  tx: RunTransaction,
  { plan, ref }: Work,
  call: Call,
  approval?: Approval,
): Promise<CallProgress | Cleared> {
  const isFirst = call.sends === 0 && approval?.kind !== 'unknownOutcome';
  const question = isFirst ? await askIfSentBefore(tx, plan, ref, call) : undefined;
  return question ? waitFor(tx, question) : { kind: 'send', call, approval };
}

/** Nobody is asked about a false file. The call fails and not its step, so that a model is told and can try again. */
async function ask(
  tx: RunTransaction,
  { plan, ref }: Work,
  call: Call,
  next?: ApprovalOptions[],
): Promise<CallProgress> {
  try {
    return waitFor(tx, await askToSend(tx, plan, ref, call, next));
  } catch (error) {
    if (!(error instanceof FileRefused)) throw error;
    const failure = failureOf('bad_value', error.message);
    return {
      kind: 'closed',
      call: await updateCall(tx, call, { status: 'failed', attempt: ref.attempt, error: failure }),
    };
  }
}

async function followAnswer(
  tx: RunTransaction,
  work: Work,
  call: Call,
  approval: Approval,
): Promise<CallProgress | Cleared> {
  const close = async (changes: Partial<Call>): Promise<CallProgress> => ({
    kind: 'closed',
    call: await updateCall(tx, call, changes),
  });

  switch (approval.status) {
    case 'pending':
      return waitFor(tx, approval);
    case 'approved': {
      const { args } = approval;
      const effect = effectOf(call);
      const edited = args && 'args' in effect && !isDeepStrictEqual(args, effect.args);
      const edit = { edited: true, firstArgs: approval.card.firstArgs };
      const cleared = edited
        ? await updateCall(tx, call, {
            request: { ...effect, args, ...edit },
          })
        : call;
      const { toAsk = [] } = effect;
      if (toAsk.length > 0) return ask(tx, work, cleared, toAsk);
      if (mayHaveBeenMade(work.plan, call) && !wasGivenKnowingly(approval)) return ask(tx, work, cleared);
      return clear(tx, work, cleared, approval);
    }
    case 'takenAsDone': {
      const text = approval.output === null ? 'A person confirmed that this call was carried out.' : '';
      return close({ status: 'succeeded', result: { text, structured: approval.output }, error: null });
    }
    case 'rejected':
    case 'expired':
    case 'withdrawn': {
      const refusal = refusalOf(approval, await deciderOf(tx, approval));
      if (approval.kind !== 'unknownOutcome') return close({ status: 'denied', error: refusal });
      const message = `Nobody knows whether ${call.name} was carried out, and it was not called again. ${refusal.message}`;
      return close({ status: 'failed', error: failureOf('unknown_outcome', message) });
    }
  }
}
