import {
  type ApprovalOptions,
  type ConditionResult,
  type Failure,
  type FailureCode,
  formDefaults,
  isCapFailure,
  isOfDefinition,
  isSameValue,
  type Json,
  objectOf,
  outsideFailureOf,
  type Preview,
  usesOf,
  type Verdict,
  type WorkRef,
} from '@forge/domain';
import { followingOf, type RunPlan, type RunTransaction, updateVisit } from '@forge/services/journal';
import { hasSameModel } from '../completions/recorded';
import { Rejection, StepFailure } from '../failures';
import { conclude } from '../work/conclude';
import { isPastCut, OffRecord, recordedVisitOf, repeatFailure, requireAnswered } from '../work/record';
import { refusalOf } from '../work/refusal';
import type { Granted } from '../work/step-handler';
import type { Work } from '../work/work';

// How the parts of a visit that every kind of step shares follow a replay's record.

const NOT_REACHED = 'which the real run did not get to finish';

/** A replay begins nothing that the real run was ended before. Undefined if the visit is to be performed. */
export async function stayWithinRecord(work: Work): Promise<Verdict | undefined> {
  const { db, plan, ref } = work;
  const following = work.visit.input && !work.isItem ? undefined : await followingOf(db, plan);
  if (!following) return undefined;
  const recorded = await following.visit(db, ref);
  if (work.isItem) {
    const wasLeft = recorded?.isCut === true && recorded.startedAt === null;
    return wasLeft ? work.commit((tx) => conclude(tx, plan, ref, { status: 'cancelled' })) : undefined;
  }
  const isBeyond = recorded
    ? recorded.isCut && recorded.input === null
    : isPastCut(await following.run(db, ref.runId), ref.visit);
  if (isBeyond) throw new OffRecord(NOT_REACHED);
  return undefined;
}

/** Nor does it finish a step that the real run did not, or test a condition on an output that it lacks. */
export async function requireRecordedEnd(work: Work, output: Json): Promise<void> {
  const { plan, step, isItem } = work;
  if (!plan.policy.follows) return;
  const items = step.each !== undefined && !isItem && Array.isArray(output) ? output : [];
  if ((await recordedVisitOf(work))?.isCut || items.some((item) => objectOf(item).status === 'cancelled'))
    throw new OffRecord(NOT_REACHED);
  const uses = usesOf(step);
  const isJudged = [step.stop, ...(step.goto ?? [])].some((condition) => condition?.when !== undefined);
  const readsOwn = uses.output || uses.outputs === 'all' || uses.outputs.includes(step.id) || isJudged;
  if (readsOwn && !isItem) requireAnswered(output);
}

/** The decision that was made then. Throws a Rejection when that was no. */
export async function recordedDecision(
  work: Work,
  options: ApprovalOptions,
  input: Preview,
): Promise<Granted> {
  const recorded = await recordedVisitOf(work);
  const decision = recorded?.decision;
  if (!decision) repeatFailure(recorded, input);
  if (!decision || decision.status === 'withdrawn' || decision.status === 'pending')
    throw new OffRecord('whose approval nobody decided in the real run');

  const timedOut = decision.status === 'expired' || (decision.status === 'approved' && decision.by === null);
  if (timedOut && !options.timeout) throw new OffRecord('whose approval nobody decided in the real run');
  const onTimeout = options.onTimeout === 'approve' ? 'approved' : 'expired';
  const status = timedOut ? onTimeout : decision.status;
  const { by = decision.by ?? 'time-out' } = recorded.answer ?? {};
  const values = { ...(options.form && formDefaults(options.form)), ...decision.values };
  const output = { by, comment: decision.comment ?? '', values };
  work.defer((tx) => updateVisit(tx, work.ref, { answer: output }));
  if (status === 'approved') {
    await work.flush();
    return { kind: 'granted', output };
  }
  const asThen = status === decision.status && recorded.status === 'rejected' ? recorded.error : null;
  throw new Rejection(asThen ?? refusalOf({ ...decision, status }, decision.by), output);
}

/** What the same model said then of the same words about the same output. */
export async function recordedJudgement(
  work: Work,
  words: string,
  output: Json | undefined,
): Promise<ConditionResult | undefined> {
  const recorded = await recordedVisitOf(work);
  if (!recorded || !hasSameModel(work, recorded)) return undefined;
  const failure = isSameValue(recorded.step, work.step) && outsideFailureOf(recorded);
  if (failure) throw new StepFailure(failure.code, failure.message);
  return isSameValue(recorded.output, output)
    ? recorded.conditions?.find(({ condition }) => condition === words)
    : undefined;
}

/** In a replay these say that a model could not be asked, and nothing about the version. */
const OF_ASKING: FailureCode[] = [
  'model_error',
  'spend_cap',
  'over_budget',
  'reply_unfinished',
  'credential_error',
  'internal',
];
const OF_LISTING_TOOLS: FailureCode[] = ['tool_error', 'not_allowed'];

/** How a visit that has failed ends. In a replay, a later step reads as `error` the very words that it read then. */
export async function failureAsRecorded(
  tx: RunTransaction,
  { plan, ref, isPrompt }: { plan: RunPlan; ref: WorkRef; isPrompt: boolean },
  error: Failure,
): Promise<Failure | OffRecord> {
  if (!plan.policy.follows) return error;
  const then = (await recordedVisitOf({ db: tx.manager, plan, ref }))?.error;
  if (then?.code === error.code) return isOfDefinition(error) ? error : then;
  // A called run that ran out of its step's time is cut short in the replay too, which its step takes for a failure.
  if (then?.code === 'timeout' && error.code === 'child_failed') return then;
  const isOurs = OF_ASKING.includes(error.code) || (isPrompt && OF_LISTING_TOOLS.includes(error.code));
  if (!isOurs) return error;
  const why = isCapFailure(error)
    ? 'whose model the cap left no room to ask'
    : 'which could not be performed';
  return new OffRecord(why, error.message);
}
