import {
  approvalOf,
  asksBeforeCall,
  effectOf,
  findAnswer,
  isAnswered,
  isSameValue,
  NO_ANSWER,
  OWN_CALL,
  type Preview,
  type RecordedAnswer,
  type RecordedVisit,
  type RunRecord,
} from '@forge/domain';
import type { Call } from '@forge/services';
import { followingOf, readCalls, readVisit, type RunTransaction, updateCall } from '@forge/services/journal';
import { StepFailure } from '../failures';
import { leaveRecord, OffRecord, repeatFailure } from '../work/record';
import type { Work } from '../work/work';
import { effectHandlerOf } from './effect-handler';
import type { CallProgress } from './progress';

interface Asked {
  calls: Call[];
  input: Preview | null;
}

/** For a step that the real run never came to: the very same call may have been made by a step that has gone since. */
function findMoved(
  { plan, step }: Work,
  { visits }: RunRecord,
  call: Call,
  asked: Asked,
): RecordedAnswer | undefined {
  const own = [...visits.values()].filter(({ definition }) => definition.name === plan.definition.name);
  if (own.some(({ id }) => id === step.id)) return undefined;
  const found = own.flatMap((visit) => findAnswer(visit, call, asked) ?? []).filter(({ isExact }) => isExact);
  return found.length === 1 && found[0]?.call.status === 'succeeded' ? found[0] : undefined;
}

/** A person said no to it, and nobody would be asked now. */
function hasLostGuard({ plan, step }: Work, recorded: RecordedVisit, { name }: Call): boolean {
  const askedThen = asksBeforeCall(recorded.pinned, name) || approvalOf(recorded.step) !== undefined;
  return askedThen && !asksBeforeCall(plan.pinned, name) && approvalOf(step) === undefined;
}

/**
 * Every open call of a replay comes here before it could be cleared to leave, and is closed from the record. Undefined
 * only for a run under it, which is a replay too, and for an effect whose handler says that it may be made anew.
 */
export async function answerFromRecord(
  tx: RunTransaction,
  work: Work,
  call: Call,
): Promise<CallProgress | undefined> {
  const following = await followingOf(tx.manager, work.plan);
  if (!following || call.request.type === 'run') return undefined;
  const close = async (changes: Partial<Call>): Promise<CallProgress> => ({
    kind: 'closed',
    call: await updateCall(tx, call, { ...changes, gate: 'stub', startedAt: tx.now }),
  });

  const recorded = await following.visit(tx.manager, work.ref);
  const asked = {
    calls: (await readCalls(tx.manager, work.ref)).filter(({ number }) => number < call.number),
    input: (await readVisit(tx.manager, work.ref))?.input ?? null,
  };
  const found = recorded ? findAnswer(recorded, call, asked) : findMoved(work, following.record, call, asked);
  if (effectHandlerOf(call)?.isMadeAnew?.(work, call, found?.isExact ? recorded : undefined))
    return undefined;

  const isLifted = recorded && found?.call.status === 'denied' && hasLostGuard(work, recorded, call);
  if (found && isAnswered(found.call) && !isLifted) {
    const { status, result, error, sends, inDoubt, repeatable, request } = found.call;
    // A model is told of an approver's edit.
    const isEdited = found.isExact && call.key !== OWN_CALL && 'edited' in request;
    return close({
      status,
      result,
      error,
      sends,
      inDoubt,
      repeatable,
      request: isEdited ? request : effectOf(call),
    });
  }

  const { sends = 0, inDoubt = false, repeatable = call.repeatable } = isLifted ? {} : (found?.call ?? {});
  if (recorded?.isCut && !isLifted && (found ?? recorded.calls.length === 0)) {
    await updateCall(tx, call, { sends, inDoubt, repeatable });
    return leaveRecord(tx, work, new OffRecord('whose call had no answer yet when the real run ended'));
  }
  if (found && !isLifted && recorded?.error) {
    // The call was lost with its step. What an undo makes of that depends on whether it had left.
    if (call.key !== OWN_CALL || sends === 0)
      throw new StepFailure(recorded.error.code, recorded.error.message);
    return close({ status: 'failed', error: recorded.error, sends, inDoubt, repeatable });
  }
  const isFurtherTry = asked.calls.length > 0 && !isSameValue(recorded?.step.retry, work.step.retry);
  if (call.key === OWN_CALL && !isFurtherTry) repeatFailure(recorded, asked.input);
  return close({ status: 'succeeded', result: { text: NO_ANSWER, structured: NO_ANSWER } });
}
