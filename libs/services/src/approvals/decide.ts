import { isDeepStrictEqual } from 'node:util';
import {
  type Approver,
  COPILOT,
  countedAfter,
  ForgeError,
  formProblems,
  type Json,
  type JsonObject,
  schemaProblems,
  summarize,
} from '@forge/domain';
import { requireRole } from '../access/actors';
import { recordAudit } from '../audit/record';
import { Approval, ballotOf } from '../journal/approval-entity';
import {
  auditDetailsOf,
  auditSubjectOf,
  closeApproval,
  deciderOf,
  updateApproval,
} from '../journal/approvals';
import { approvalHandlers } from '../journal/handlers';
import { inRunTree } from '../journal/in-run-tree';
import type { RunTransaction } from '../journal/transaction';
import { faultPoint } from '../platform/fault-points';
import { afterCommit } from '../platform/joined';
import type { AfterCommit, Context } from '../platform/platform';
import { getRow } from '../platform/rows';
import { requireValue } from '../runs/compose';
import {
  type ActingDecider,
  asDecider,
  findPlace,
  findPlaceToAnswer,
  whyNotAPerson,
  withoutVotes,
} from './deciders';
import { getApproval } from './find';
import { approvedHandlers } from './handlers';

export const DECISIONS = ['approve', 'reject', 'takeAsDone'] as const;
export type Decision = (typeof DECISIONS)[number];

interface DecisionInput {
  id: string;
  /** Of an unknown outcome, `approve` calls again and `reject` fails the step. */
  decision: Decision;
  comment?: string | null;
  /** Replace the arguments of the tool call that is approved. */
  args?: JsonObject | null;
  /** Of a form, over its defaults and what earlier approvers gave. */
  values?: JsonObject | null;
  /** What a call that is taken as done returned. */
  output?: Json;
  /** The revision that the person saw. Without it, they saw the arguments as first asked. */
  revision?: number | null;
}

/** Commits the decision, then wakes the run. It needs neither Temporal nor a worker. */
export async function decideApproval(ctx: Context, input: DecisionInput): Promise<Approval> {
  requireRole(ctx.actor, 'member');
  const refusal = whyNotAPerson(ctx.actor);
  if (refusal) throw new ForgeError('FORBIDDEN', refusal);
  const seen = await getApproval(ctx, input.id);
  checkInput(seen, input);

  const effects: AfterCommit[] = [];
  const result = await inRunTree(ctx, seen, async (tx) => {
    const approval = await getRow(tx.manager, Approval, { id: seen.id });
    await requireOpen(tx, approval);
    const decider = await asDecider(tx.manager, ctx.actor);
    const { decided, absent } = await (input.decision === 'reject' ? reject : consent)(
      tx,
      decider,
      approval,
      input,
    );
    if (decided.summary !== approval.summary)
      for (const handler of approvalHandlers.get()) await handler.onEdited(tx, approval, decided.summary);
    await recordAudit(tx.manager, ctx.actor, {
      action: decided.status === 'pending' ? 'approval.voted' : `approval.${decided.status}`,
      subject: auditSubjectOf(approval),
      details: {
        ...auditDetailsOf(decided),
        // A reason given to Forge is part of a conversation that admins cannot read.
        comment: approval.source === COPILOT ? undefined : input.comment,
        onBehalfOf: absent?.name,
        edited: decided.revision > approval.revision,
      },
    });
    if (decided.status === 'approved')
      for (const handle of approvedHandlers.get()) effects.push(...(await handle(ctx, tx.manager, decided)));
    if (decided.status !== 'pending')
      await tx.post({ kind: 'wake', runId: approval.runId, key: approval.id });
    await faultPoint(ctx.settings, 'approval.decided', ctx.actor.workspaceId);
    return decided;
  });
  for (const effect of effects) await afterCommit(ctx, effect);
  return result;
}

function checkInput(approval: Approval, { decision, args, values, output }: DecisionInput): void {
  const refuse = (field: string, message: string): never => {
    throw new ForgeError('BAD_INPUT', message, { field });
  };
  if (decision === 'takeAsDone' && approval.kind !== 'unknownOutcome') {
    refuse('decision', 'Only a call whose outcome is unknown can be taken as done.');
  }
  if (output !== undefined && output !== null) {
    if (decision !== 'takeAsDone') refuse('output', 'An output goes only with taking a call as done.');
    requireValue(output, 'output');
  }
  if (values && Object.keys(values).length > 0) {
    if (decision !== 'approve' || !approval.form) refuse('values', 'Values go only with approving a form.');
    requireValue(values, 'values');
  }
  if (!args) return;
  if (decision !== 'approve' || !approval.argsSchema) {
    return refuse('args', 'Arguments can be edited only when approving a single tool call.');
  }
  requireValue(args, 'args');
  if (isDeepStrictEqual(args, approval.args)) return;
  const problems = schemaProblems(approval.argsSchema, args);
  if (problems.length > 0) refuse('args', `The tool would not take these arguments: ${problems.join('; ')}`);
}

export async function requireOpen(tx: RunTransaction, approval: Approval): Promise<void> {
  const { status, deadline } = approval;
  if (status === 'pending' && !(deadline && deadline <= tx.now)) return;
  const by = await deciderOf(tx, approval);
  const verb = status === 'takenAsDone' ? 'took this as done' : `${status} this`;
  const message = by
    ? `${by} already ${verb}.`
    : status === 'withdrawn'
      ? `This no longer needs an answer. ${approval.comment ?? ''}`.trim()
      : `The time to decide ran out at ${deadline?.toISOString()}.`;
  throw new ForgeError('ALREADY_DECIDED', message, {
    status: status === 'pending' ? 'expired' : status,
    decidedBy: by,
  });
}

interface Answer {
  decided: Approval;
  /** For whom a stand-in gave it. */
  absent: Approver | undefined;
}

function absentIn(place: Approver, decider: Approver): Approver | undefined {
  return place.userId === decider.userId ? undefined : place;
}

async function reject(
  tx: RunTransaction,
  decider: ActingDecider,
  approval: Approval,
  input: DecisionInput,
): Promise<Answer> {
  const place = findPlaceToAnswer(decider, approval);
  if (!place) throw new ForgeError('FORBIDDEN', 'This approval is addressed to other people.');
  const absent = absentIn(place, decider);
  const decided = await closeApproval(tx, approval, {
    status: 'rejected',
    decidedBy: decider.userId,
    decidedFor: absent?.userId ?? null,
    comment: input.comment ?? null,
  });
  return { decided, absent };
}

async function consent(
  tx: RunTransaction,
  decider: ActingDecider,
  approval: Approval,
  input: DecisionInput,
): Promise<Answer> {
  const refusal = findPlace(decider, withoutVotes(approval));
  if (typeof refusal === 'string') throw new ForgeError('FORBIDDEN', refusal);
  if ((input.revision ?? 0) !== approval.revision) {
    throw new ForgeError(
      'CONFLICT',
      `Someone edited the ${approval.form ? 'values' : 'arguments'}. Look at them again before you approve.`,
      {
        revision: approval.revision,
      },
    );
  }

  // Taking a call as done sends nothing, so one person's word is enough.
  const takesAsDone = input.decision === 'takeAsDone';
  const edit = takesAsDone ? undefined : editOf(approval, input);
  const before = edit || takesAsDone ? withoutVotes(approval) : approval;
  const place = findPlace(decider, before);
  if (typeof place === 'string') throw new ForgeError('CONFLICT', place);

  const { userId, name } = decider;
  const absent = absentIn(place, decider);
  const comment = input.comment ?? null;
  const verdict = { decidedBy: userId, decidedFor: absent?.userId ?? null, comment };
  if (takesAsDone) {
    const output = input.output ?? null;
    return {
      decided: await closeApproval(tx, approval, { ...verdict, status: 'takenAsDone', output }),
      absent,
    };
  }

  const votes = [
    ...before.votes,
    { userId, name, onBehalfOf: absent?.name, comment, at: tx.now.toISOString() },
  ];
  const counted = { ...edit, votes, countedIds: countedAfter(ballotOf(before), decider, place) };
  const decided = await (votes.length < approval.quorum
    ? updateApproval(tx, approval, counted)
    : closeApproval(tx, approval, { ...counted, ...verdict, status: 'approved' }));
  return { decided, absent };
}

/** The approval as the person would have it, with what was first asked kept on its card. Undefined if they change nothing. */
function editOf(approval: Approval, input: DecisionInput): Partial<Approval> | undefined {
  const newArgs = input.args && !isDeepStrictEqual(input.args, approval.args) ? input.args : undefined;
  const newValues = fillIn(approval, input.values);
  if (!newArgs && !newValues) return undefined;

  const card = { ...approval.card };
  if (newArgs) {
    card.firstArgs ??= approval.args ?? {};
    card.previews = card.previews.map((preview) => ({ ...preview, args: newArgs }));
  }
  if (newValues) card.firstValues ??= approval.formValues ?? {};
  const formValues = newValues ?? approval.formValues;
  // A proposal of Forge's is summed up by its review.
  const summary = card.review ? approval.summary : summarize(card, formValues);
  return { args: newArgs ?? approval.args, formValues, card, summary, revision: approval.revision + 1 };
}

/** Values that differ from those on the card are an edit, so that a quorum approves one set of them. */
function fillIn(
  { form, formValues }: Approval,
  given: JsonObject | null | undefined,
): JsonObject | undefined {
  if (!form) return undefined;
  const values = { ...formValues, ...given };
  const problems = formProblems(form, values);
  if (problems.length > 0) {
    throw new ForgeError('BAD_INPUT', `The form is not filled in correctly: ${problems.join('; ')}`, {
      field: 'values',
      problems,
    });
  }
  return isDeepStrictEqual(values, formValues) ? undefined : values;
}
