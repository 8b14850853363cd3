import { type ApprovalOptions, approvalOf, firstLine, summarize, type WorkRef } from '@forge/domain';
import {
  type Approval,
  type Call,
  type Question,
  raiseApproval,
  type RunPlan,
  type RunTransaction,
  updateCall,
} from '@forge/services';
import { failureOf } from '../failures';
import { stepOf } from '../visit/work';

/** Questions about a step's calls go to the people whom the step, or the caller above it, names. */
function optionsOf(plan: RunPlan, ref: WorkRef): ApprovalOptions {
  return plan.run.eachCall ?? approvalOf(stepOf(plan, ref)) ?? {};
}

function about({ number, name, request }: Call): Pick<Question, 'call' | 'args' | 'card'> {
  const { http, args = {} } = request;
  if (http) return { call: number, card: { previews: [{ http }] } };
  return { call: number, args, card: { previews: [{ tool: name, args }] } };
}

export async function askToSend(
  tx: RunTransaction,
  plan: RunPlan,
  ref: WorkRef,
  call: Call,
): Promise<Approval> {
  const question = about(call);
  const approval = await raiseApproval(tx, plan, ref, {
    ...question,
    kind: 'tool',
    summary: summarize(question.card),
    argsSchema: call.request.argsSchema,
    options: optionsOf(plan, ref),
  });
  await updateCall(tx, call, { status: 'waiting', approvalId: approval.id });
  return approval;
}

/** Even a repeatable call is not, once it needed an approval: that covered one send. */
export function mayResend(call: Call): boolean {
  return call.repeatable && call.gate === 'none';
}

/** A send has left and its answer has not come. The call is made ready again, or a person is asked. */
export async function loseSend(
  tx: RunTransaction,
  plan: RunPlan,
  ref: WorkRef,
  call: Call,
  why: string,
): Promise<Call> {
  if (mayResend(call)) return updateCall(tx, call, { status: 'ready' });

  const { approvers, quorum, allowSelf, escalateTo } = optionsOf(plan, ref);
  const question = about(call);
  const approval = await raiseApproval(tx, plan, ref, {
    ...question,
    kind: 'unknownOutcome',
    summary: firstLine(`${call.name} may or may not have been carried out. Call it again?`),
    card: { ...question.card, message: `The call was sent, but its outcome is unknown. ${why}` },
    // No time-out may decide this, so those to whom it would escalate are asked from the start.
    options: { approvers: approvers && [...approvers, ...(escalateTo ?? [])], quorum, allowSelf },
  });
  return updateCall(tx, call, {
    status: 'unknown',
    approvalId: approval.id,
    error: failureOf('unknown_outcome', why),
  });
}
