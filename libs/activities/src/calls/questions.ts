import {
  type ApprovalOptions,
  argsIn,
  effectOf,
  firstLine,
  isUncommitted,
  NoApprovers,
  previewOf,
  summarize,
  type WorkRef,
} from '@forge/domain';
import { Approval, type Call } from '@forge/services';
import {
  findLikeness,
  type Question,
  raiseApproval,
  readApprovalOptions,
  type RunPlan,
  type RunTransaction,
  updateCall,
  updateRows,
} from '@forge/services/journal';
import { failureOf } from '../failures';
import { eachCallAround, stepOf } from '../work/work';

/** The step's own people, then each caller's. Where several say who must approve, each is asked in turn. */
async function askedAbout(
  tx: RunTransaction,
  plan: RunPlan,
  ref: WorkRef,
  { gate }: Call,
): Promise<ApprovalOptions[]> {
  const own = gate === 'callers' ? undefined : await readApprovalOptions(tx, stepOf(plan, ref), ref);
  const all = [...(own ? [own] : []), ...(eachCallAround(plan, ref) ?? [])];
  const particular = all.filter(
    ({ approvers, quorum, allowSelf }) => approvers ?? quorum ?? allowSelf === false,
  );
  const distinct = new Map(
    particular.map((each) => [JSON.stringify([each.approvers, each.quorum, each.allowSelf]), each]),
  );
  return distinct.size > 0 ? [...distinct.values()] : all.slice(0, 1);
}

function about(call: Call): Pick<Question, 'call' | 'args' | 'card'> {
  const effect = effectOf(call);
  const preview = previewOf(effect, call.name);
  const firstArgs = 'firstArgs' in effect ? effect.firstArgs : undefined;
  return { call: call.number, args: argsIn(preview), card: { previews: [preview], firstArgs } };
}

/** Since the backup that its run was restored from. */
export function mayHaveBeenMade({ policy }: RunPlan, { kind, repeatable }: Call): boolean {
  return policy.mayHaveActed && (kind === 'runtime' || (kind === 'tool' && !repeatable));
}

/** For what no time-out may decide. Those to whom it would escalate are asked from the start. */
function withoutTimeout({
  approvers,
  quorum,
  allowSelf,
  remindEvery,
  escalateTo = [],
}: ApprovalOptions): ApprovalOptions {
  return { approvers: approvers && [...approvers, ...escalateTo], quorum, allowSelf, remindEvery };
}

/** `next` are those who follow an approval that has been given. They cannot edit what that approved. */
export async function askToSend(
  tx: RunTransaction,
  plan: RunPlan,
  ref: WorkRef,
  call: Call,
  next?: ApprovalOptions[],
): Promise<Approval> {
  const [options = {}, ...toAsk] = next ?? (await askedAbout(tx, plan, ref, call));
  const question = about(call);
  const approval = await raiseApproval(tx, plan, ref, {
    ...question,
    kind: 'tool',
    summary: summarize(question.card),
    argsSchema: !next && 'argsSchema' in call.request ? call.request.argsSchema : undefined,
    // Its time-out was set to let it go on, which a restore forbids. It must not end the run instead.
    options:
      options.onTimeout === 'approve' && mayHaveBeenMade(plan, call) ? withoutTimeout(options) : options,
  });
  await updateCall(tx, call, {
    status: 'waiting',
    approvalId: approval.id,
    request: { ...effectOf(call), toAsk },
  });
  return approval;
}

/** Even a repeatable call is not, once it needed an approval: that covered one send. */
export function mayResend(call: Call): boolean {
  return call.repeatable && call.gate === 'none';
}

/** The send certainly had no effect, so neither it nor the approval that it spent counts. */
export async function takeBackSend(tx: RunTransaction, call: Call): Promise<Call> {
  if (call.approvalId) await updateRows(tx.manager, Approval, { id: call.approvalId }, { spentAt: null });
  return updateCall(tx, call, { status: 'ready', sends: call.sends - 1, pendingCommit: null });
}

/** It must be asked: if none of those in `options` can answer, it goes to the run's actor and the admins. */
function askAboutOutcome(
  tx: RunTransaction,
  plan: RunPlan,
  ref: WorkRef,
  call: Call,
  options: ApprovalOptions,
  { summary, message }: { summary: string; message: string },
): Promise<Approval> {
  const question = about(call);
  const ask = (whom: ApprovalOptions): Promise<Approval> =>
    raiseApproval(tx, plan, ref, {
      ...question,
      kind: 'unknownOutcome',
      summary: firstLine(summary),
      card: { ...question.card, message },
      options: whom,
    });
  return ask(withoutTimeout(options)).catch((error: unknown) =>
    error instanceof NoApprovers ? ask({}) : Promise.reject(error as Error),
  );
}

const SENT_BEFORE = {
  same: 'An earlier try of this run sent this very call, and it may have been carried out. This try has not sent it.',
  similar:
    'This call has not been sent. An earlier try of this run sent another from the same step or to the same tool, ' +
    'which may have been carried out. Take this one as done only if that did its work.',
};

/** For a call that has every approval that it needs, in a retry that asks first. Undefined if it may leave. */
export async function askIfSentBefore(
  tx: RunTransaction,
  plan: RunPlan,
  ref: WorkRef,
  call: Call,
): Promise<Approval | undefined> {
  const likeness = await findLikeness(tx.manager, plan, ref.stepId, call);
  if (!likeness) return undefined;
  const [first = {}] = await askedAbout(tx, plan, ref, call);
  const approval = await askAboutOutcome(tx, plan, ref, call, first, {
    summary: `${call.name} may have been carried out by an earlier try. Call it again?`,
    message: SENT_BEFORE[likeness],
  });
  await updateCall(tx, call, { status: 'waiting', approvalId: approval.id });
  return approval;
}

/** A send has left and its answer has not come. The call is made ready again, or a person is asked. */
export async function loseSend(
  tx: RunTransaction,
  plan: RunPlan,
  ref: WorkRef,
  call: Call,
  why: string,
): Promise<Call> {
  if (isUncommitted(call)) return takeBackSend(tx, call);
  if (mayResend(call)) return updateCall(tx, call, { status: 'ready' });

  const [first = {}, ...others] = await askedAbout(tx, plan, ref, call);
  const approval = await askAboutOutcome(tx, plan, ref, call, first, {
    summary: `${call.name} may or may not have been carried out. Call it again?`,
    message: `The call was sent, but its outcome is unknown. ${why}`,
  });
  return updateCall(tx, call, {
    status: 'unknown',
    inDoubt: true,
    approvalId: approval.id,
    request: { ...effectOf(call), toAsk: call.gate === 'none' ? [] : others },
    error: failureOf('unknown_outcome', why),
  });
}
