import { setTimeout as sleep } from 'node:timers/promises';
import { NoAnswer } from '@forge/clients';
import { hasEnded, parseDuration, splitToolName } from '@forge/domain';
import { Approval, type Call, faultPoint } from '@forge/services';
import { readCall, readVisit, type RunTransaction, updateCall, updateRows } from '@forge/services/journal';
import { attachedSender } from '../built-in';
import { deliverySender } from '../dispatch/webhook';
import { StepFailure } from '../failures';
import { tracedCall } from '../spans';
import type { Work } from '../visit/work';
import { recordAnswer, redactAnswer } from './answer';
import { httpSender } from './http';
import { insist } from './insist';
import { postSender } from './post';
import { loseSend, mayResend } from './questions';
import { type CallProgress, type Cleared, reviewCall } from './review';
import type { Sender } from './sender';
import { openSource } from './tools';

const WATCH_MS = 500;

async function senderOf(work: Work, call: Call): Promise<Sender> {
  const { name, request } = call;
  if (request.notify) return postSender(work, call, request.notify);
  if (request.attached) return attachedSender(work, name);
  if (request.http && work.plan.run.dispatchPath === 'webhook')
    return deliverySender(work, call, request.http);
  if (request.http) return httpSender(work, call, request.http);
  const { server, tool } = splitToolName(name);
  const source = await openSource(work, server);
  await source.listTools();
  return source.senderOf(tool);
}

/** Sends a tool call, a request or a message that has been cleared, and records what became of it. */
export async function sendCall(work: Work, cleared: Call): Promise<CallProgress> {
  // First, so that a server which is down or forbidden fails the call before it counts as sent.
  const sender = await senderOf(work, cleared);

  const started = await work.commit(async (tx) => {
    const review = await reviewCall(tx, work, cleared.number);
    return review.kind === 'send' ? recordSend(tx, work, review) : review;
  });
  if (started.kind !== 'send') return started;

  const { call } = started;
  const done = new AbortController();
  try {
    const answer = await tracedCall(call, () =>
      sender.send({
        args: call.request.args ?? {},
        signal: mayResend(call) ? work.scope.signal : untilVisitEnds(work, done.signal),
        extraMs: work.step.timeout ? parseDuration(work.step.timeout) : 0,
      }),
    );
    await faultPoint(work.scope.platform.settings, 'call.answered', work.plan.run.workspaceId);
    await insist(work, (tx) => recordAnswer(tx, call, redactAnswer(answer, sender.redact)));
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    const message = `${call.name}: ${sender.redact.text(error.message)}`;
    const asking = await insist(work, (tx) => recordSilence(tx, work, started, error.sent, message));
    if (!asking) throw new StepFailure(sender.silence, message, 'passing', error.retryAfterMs);
  } finally {
    done.abort();
  }

  const after = await work.commit((tx) => reviewCall(tx, work, call.number));
  return after.kind === 'send' ? { kind: 'again' } : after;
}

export async function recordSend(
  tx: RunTransaction,
  work: Work,
  { call, approval }: Cleared,
): Promise<Cleared> {
  if (approval) await updateRows(tx.manager, Approval, { id: approval.id }, { spentAt: tx.now });
  const changes = { sends: call.sends + 1, attempt: work.ref.attempt, startedAt: tx.now, error: null };
  return { kind: 'send', call: await updateCall(tx, call, { ...changes, status: 'started' }), approval };
}

/** No answer came. True if a person is now asked about it. */
export async function recordSilence(
  tx: RunTransaction,
  work: Work,
  cleared: Cleared,
  left: boolean,
  why: string,
): Promise<boolean> {
  const call = await readCall(tx, cleared.call);
  // Someone else has taken it from here.
  if (call.status !== 'started' || call.sends !== cleared.call.sends) return true;
  if (left) return (await loseSend(tx, work.plan, work.ref, call, why)).status === 'unknown';

  // It certainly never ran, so neither the send nor its approval counts.
  if (cleared.approval)
    await updateRows(tx.manager, Approval, { id: cleared.approval.id }, { spentAt: null });
  await updateCall(tx, call, { status: 'ready', sends: call.sends - 1 });
  return false;
}

/**
 * Temporal cancels an activity that has timed out just as one whose run was stopped. After a time-out the
 * answer is still wanted, so the call is cut off only once its visit has ended.
 */
function untilVisitEnds({ scope, db, ref }: Work, done: AbortSignal): AbortSignal {
  const ended = new AbortController();
  const watch = async (): Promise<void> => {
    while (!done.aborted) {
      const visit = await readVisit(db, ref).catch(() => 'unreadable' as const);
      if (visit !== 'unreadable' && (!visit || hasEnded(visit.status)))
        return ended.abort(scope.signal.reason);
      await sleep(WATCH_MS);
    }
  };
  if (scope.signal.aborted) void watch();
  else scope.signal.addEventListener('abort', () => void watch(), { signal: done });
  scope.stopping.addEventListener('abort', () => ended.abort(scope.signal.reason), { signal: done });
  return ended.signal;
}
