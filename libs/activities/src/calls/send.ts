import { setTimeout as sleep } from 'node:timers/promises';
import { McpFailure, type McpResult } from '@forge/clients';
import {
  checkValue,
  hasEnded,
  LIMITS,
  parseDuration,
  type Redactor,
  splitToolName,
  ValueError,
} from '@forge/domain';
import {
  Approval,
  type Call,
  closeApproval,
  getRow,
  isOutage,
  readCall,
  readVisit,
  type RunTransaction,
  updateCall,
  updateRows,
} from '@forge/services';
import { failureOf, StepFailure } from '../failures';
import { OUTAGE_PAUSE_MS } from '../harness';
import type { Work } from '../visit/work';
import { loseSend, mayResend } from './questions';
import { type CallProgress, type Cleared, reviewCall } from './review';
import { connect } from './servers';

const WATCH_MS = 500;

/** Sends a tool call that has been cleared, and records what became of it. */
export async function sendToolCall(work: Work, cleared: Call): Promise<CallProgress> {
  const { server, tool } = splitToolName(cleared.name);
  // First, so that a server which is down or forbidden fails the call before it counts as sent.
  const connection = await connect(work, server);
  await connection.listTools();

  const started = await work.commit(async (tx) => {
    const review = await reviewCall(tx, work, cleared.number);
    return review.kind === 'send' ? recordSend(tx, work, review) : review;
  });
  if (started.kind !== 'send') return started;

  const { call } = started;
  const timeoutMs = LIMITS.toolCallMs + (work.step.timeout ? parseDuration(work.step.timeout) : 0);
  const done = new AbortController();
  try {
    const signal = mayResend(call) ? work.scope.signal : untilVisitEnds(work, done.signal);
    const result = await connection.callTool({
      name: tool,
      args: call.request.args ?? {},
      signal,
      timeoutMs,
    });
    await insist(work, (tx) => recordResult(tx, call, outcomeOf(result, connection.redact)));
  } catch (error) {
    if (!(error instanceof McpFailure)) throw error;
    const message = `${call.name}: ${connection.redact.text(error.message)}`;
    const asking = await insist(work, (tx) => recordSilence(tx, work, started, error.sent, message));
    if (!asking) throw new StepFailure('tool_error', message, 'passing');
  } finally {
    done.abort();
  }

  const after = await work.commit((tx) => reviewCall(tx, work, call.number));
  return after.kind === 'send' ? { kind: 'again' } : after;
}

async function recordSend(tx: RunTransaction, work: Work, { call, approval }: Cleared): Promise<Cleared> {
  if (approval) await updateRows(tx.manager, Approval, { id: approval.id }, { spentAt: tx.now });
  const changes = { sends: call.sends + 1, attempt: work.ref.attempt, startedAt: tx.now, error: null };
  return { kind: 'send', call: await updateCall(tx, call, { ...changes, status: 'started' }), approval };
}

function outcomeOf({ isError, text, structured }: McpResult, redact: Redactor): Partial<Call> {
  try {
    checkValue(text, 'Its result');
    checkValue(structured ?? null, 'Its result');
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return { status: 'failed', error: failureOf('bad_value', `The tool was called. ${error.message}.`) };
  }
  if (isError)
    return { status: 'failed', error: failureOf('tool_error', redact.text(text) || 'The tool failed.') };
  const result = {
    text: redact.text(text),
    structured: structured === undefined ? undefined : redact.value(structured),
  };
  return { status: 'succeeded', result, error: null };
}

/** Not fenced: however late a result is, it is the truth about its send, and settles any question about that. */
async function recordResult(tx: RunTransaction, sent: Call, outcome: Partial<Call>): Promise<void> {
  const call = await readCall(tx, sent);
  const asked = call.status === 'unknown' ? call.approvalId : null;
  const question = asked ? await getRow(tx.manager, Approval, { id: asked }) : undefined;
  const overruled = question?.status === 'rejected' || question?.status === 'takenAsDone';
  const awaited = call.sends === sent.sends && ['started', 'unknown', 'ready'].includes(call.status);

  if (!awaited || overruled) {
    const late = {
      send: sent.sends,
      text: outcome.error?.message ?? outcome.result?.text ?? '',
      ...outcome.result,
    };
    await updateCall(tx, call, { lateResults: [...(call.lateResults ?? []), late] });
    return;
  }
  await updateCall(tx, call, outcome);
  if (question?.kind === 'unknownOutcome' && question.status === 'pending') {
    await closeApproval(tx, question, { status: 'withdrawn', comment: 'The answer arrived after all.' });
    await tx.post({ kind: 'wake', runId: call.runId, key: question.id });
  }
}

/** No answer came. True if a person is now asked about it. */
async function recordSilence(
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

/** What is known about a side effect exists only in this process, which holds on to it through an outage. */
async function insist<T>({ scope }: Work, write: (tx: RunTransaction) => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await scope.transact(write);
    } catch (error) {
      if (!isOutage(error)) throw error;
      await sleep(OUTAGE_PAUSE_MS, undefined, { signal: scope.stopping });
    }
  }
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
