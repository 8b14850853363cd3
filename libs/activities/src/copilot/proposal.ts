import { type Card, type Effect, isOpenCall, isRunning, type Json, LIMITS } from '@forge/domain';
import {
  type AfterCommit,
  Approval,
  type Call,
  carryOutProposal,
  type Context,
  joinTransaction,
  prepareProposal,
  readCard,
} from '@forge/services';
import {
  getRow,
  raiseApproval,
  readCall,
  type RunTransaction,
  updateApproval,
  updateCall,
  waitFor,
} from '@forge/services/journal';
import type { CallProgress } from '../calls/progress';
import { reviewCall } from '../calls/review';
import { recordSend } from '../calls/send';
import { isDry, stubbedResult } from '../calls/stubs';
import type { Work } from '../work/work';
import { copilotContext } from './context';

const STILL_RUNNING = 'It is still running, and you have waited long enough. Say so, and give the link.';

/** Asks about a proposal, carries it out once it is allowed, and waits for whatever that started. */
export async function advanceProposal(work: Work, number: number): Promise<CallProgress> {
  let effects: AfterCommit[] = [];
  const progress = await work.commit(async (tx) => {
    const call = await readCall(tx, work.callKey(number));
    if (!isOpenCall(call.status)) return { kind: 'closed', call } as const;
    const ctx = await copilotContext(work, tx.manager);
    if (!call.approvalId) return ask(tx, work, ctx, call);
    if (call.status === 'started')
      return report(tx, ctx, call, await getRow(tx.manager, Approval, { id: call.approvalId }));

    const review = await reviewCall(tx, work, number);
    if (review.kind !== 'send') return review;
    if (!review.approval) throw new RangeError('A proposal was cleared without an approval');
    const sent = await recordSend(tx, work, review);
    const done = await carryOutProposal(ctx, tx.manager, review.approval);
    const { outcome, advice } = done.result;
    effects = done.effects;
    const approval = await updateApproval(
      tx,
      { ...review.approval, spentAt: tx.now },
      { outcome, awaits: 'id' in outcome ? outcome.id : null },
    );
    return report(tx, ctx, sent.call, approval, advice);
  });
  for (const effect of effects) await effect(work.activity.platform);
  return progress;
}

async function close(tx: RunTransaction, call: Call, changes: Partial<Call>): Promise<CallProgress> {
  return { kind: 'closed', call: await updateCall(tx, call, changes) };
}

/** One that could not be carried out goes back to the model, and the person is not asked. */
async function ask(tx: RunTransaction, work: Work, ctx: Context, call: Call): Promise<CallProgress> {
  const { args } = call.request as Effect<'proposal'>;
  const asking = await prepareProposal(ctx, tx.manager, call.name, args);
  if (typeof asking === 'string')
    return close(tx, call, { status: 'failed', error: { code: 'bad_value', message: asking } });
  if (isDry(work))
    return close(tx, call, { status: 'succeeded', gate: 'stub', result: stubbedResult(work, call) });

  const { review, basis, form } = asking;
  const approval = await raiseApproval(tx, work.plan, work.ref, {
    kind: 'change',
    summary: review.summary,
    call: call.number,
    args,
    options: {},
    card: { previews: [{ tool: call.name, args }], review, basis },
    ...(form && { form: form.schema, formValues: {} }),
  });
  await updateCall(tx, call, { status: 'waiting', approvalId: approval.id });
  return waitFor(tx, approval);
}

/** The model is told what the person's card says. */
async function report(
  tx: RunTransaction,
  ctx: Context,
  call: Call,
  { outcome, awaits, spentAt }: Approval,
  advice: string = '',
): Promise<CallProgress> {
  if (!outcome || !spentAt) throw new RangeError('A proposal was started without an outcome');
  const card = (await joinTransaction(ctx, tx.manager, (joined) => readCard(joined, outcome))).result;
  if (card.type === 'refused')
    return close(tx, call, {
      status: 'failed',
      error: { code: 'not_allowed', message: `${card.message} ${advice}`.trim() },
    });
  const forMs = spentAt.getTime() + LIMITS.copilotWaitMs - tx.now.getTime();
  if (isRunning(card) && awaits && forMs > 0) return { kind: 'wait', key: awaits, forMs };
  return close(tx, call, { status: 'succeeded', result: { text: '', structured: forModel(ctx, card) } });
}

function forModel({ settings }: Context, card: Exclude<Card, { type: 'refused' }>): Json {
  const { path, ...rest } = card;
  // The snippet holds the embed's key, which is for the person's card alone.
  const told = Object.fromEntries(
    Object.entries(rest).filter(([field]) => !['snippet', 'conversationPath'].includes(field)),
  );
  return {
    ...(told as Record<string, Json>),
    url: settings.publicUrl + path,
    ...(isRunning(card) && { note: STILL_RUNNING }),
  };
}
