import { randomUUID } from 'node:crypto';
import { NoAnswer, RuntimeBusy, RuntimeFailure } from '@forge/clients';
import { hasEnded, isOpenCall, type Pin, type Suspension, whyUnenforceable } from '@forge/domain';
import { Approval, type Call, readStandings } from '@forge/services';
import {
  abandonTurn,
  addCalls,
  closeApproval,
  getRow,
  insertRow,
  mirrorUsage,
  nextCallPlace,
  readCall,
  readTurn,
  readVisit,
  RuntimeTurn,
  type RunTransaction,
  updateCall,
  updateRows,
  updateVisit,
  withinIdsOf,
} from '@forge/services/journal';
import { skillsForRuntime } from '../agents/runtime-skills';
import { commitThroughOutage } from '../calls/outage';
import type { CallProgress } from '../calls/progress';
import { loseSend } from '../calls/questions';
import { type Cleared, reviewCall } from '../calls/review';
import { recordSend, recordSilence } from '../calls/send';
import { failureOf, StepFailure } from '../failures';
import type { Work } from '../work/work';
import type { Connection } from './connection';
import { endTurn } from './record';
import { type Ask, requestOf, threadOf } from './request';

const SHORTEST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 30_000;

const PROCESS_LOST =
  'Its process was lost with the worker that held it. What it had done by then is not undone.';

type Start = CallProgress | { kind: 'started'; turn: RuntimeTurn };

/** Finds the turn under way, or starts it under the rules of any side effect: once, or after asking. */
export async function startTurn(
  work: Work,
  connection: Connection,
  runtime: Pin,
  ask: Ask,
  earlier?: Call,
): Promise<Start> {
  const stored = earlier && (await readTurn(work.db, earlier));
  if (earlier && stored && stored.handle !== null) {
    if (stored.detached) return { kind: 'started', turn: stored };
    const error = failureOf('lost', connection.quote(PROCESS_LOST));
    return {
      kind: 'closed',
      call: await work.commit((tx) => endTurn(tx, stored, { status: 'failed', error })),
    };
  }
  // A person's answer comes first, so that nothing is started only to be told to wait.
  const review = earlier && (await work.commit((tx) => reviewStart(tx, work, earlier.number, stored)));
  if (review && review.kind !== 'send') return review;

  const turn = stored?.detached ? stored : await prepare(work, connection, runtime, ask, earlier);
  const cleared = await work.commit(async (tx) => {
    const now = await reviewStart(tx, work, turn.number, turn);
    if (now.kind !== 'send') return now;
    await updateVisit(tx, work.ref, { waitReason: null, wakeAt: null });
    await mirrorUsage(tx, turn);
    return recordSend(tx, work, now);
  });
  return cleared.kind === 'send' ? send(work, connection, turn, cleared) : cleared;
}

/** A repeat is safe only for as long as the runtime remembers the key. */
async function reviewStart(
  tx: RunTransaction,
  work: Work,
  number: number,
  turn?: RuntimeTurn,
): Promise<CallProgress | Cleared> {
  const call = await readCall(tx, work.callKey(number));
  if (call.repeatable && turn && turn.repeatUntil <= tx.now) {
    const inDoubt = call.status === 'ready' && call.sends > 0;
    await updateCall(tx, call, { repeatable: false, ...(inDoubt && { status: 'started' }) });
  }
  return reviewCall(tx, work, number);
}

async function requireNoBudget(tx: RunTransaction, { plan: { run }, agentId }: Work): Promise<void> {
  const [budget] = tx.hasBudgets
    ? await readStandings(tx, run.workspaceId, tx.now, withinIdsOf(run, agentId))
    : [];
  if (budget)
    throw new StepFailure('spend_cap', whyUnenforceable(budget, 'a runtime makes its own model calls.'));
}

/** The key and the exact body are stored before anything leaves. */
async function prepare(
  work: Work,
  { link, name }: Connection,
  runtime: Pin,
  ask: Ask,
  earlier?: Call,
): Promise<RuntimeTurn> {
  const { runId, visit, item, attempt } = work.ref;
  const id = randomUUID();
  const thread = threadOf(work, runtime.definitionId);
  const request = await requestOf(work, ask, thread);
  const { session, body, repeatableMs } = await link.prepare({ ...request, key: id });

  return work.commit(async (tx) => {
    await requireNoBudget(tx, work);
    const { number, afterSeq } = earlier ?? (await nextCallPlace(tx, work.ref));
    const place = { runId, visit, item, number };
    if (earlier) await tx.manager.delete(RuntimeTurn, place);
    else {
      await addCalls(tx, [
        {
          ...place,
          afterSeq,
          attempt,
          name,
          key: ask.key,
          kind: 'runtime',
          status: 'ready',
          gate: 'none',
          repeatable: repeatableMs > 0,
          request: { type: 'runtime', args: { input: ask.input }, system: request.instructions || undefined },
        },
      ]);
    }
    const turn: RuntimeTurn = {
      ...place,
      id,
      thread,
      session,
      body,
      handle: null,
      createdAt: tx.now,
      workspaceId: tx.tree.workspaceId,
      versionId: runtime.versionId,
      detached: link.detached !== undefined,
      instructions: request.instructions,
      repeatUntil: tx.after(repeatableMs),
      progress: { batch: 0, cursor: null, openTools: [], toolCount: 0, blocks: [] },
    };
    await insertRow(tx.manager, RuntimeTurn, turn);
    const { warning } = skillsForRuntime(work);
    if (warning && !ask.before) tx.emit(runId, { type: 'notice', visit, item, message: warning });
    return turn;
  });
}

async function send(work: Work, connection: Connection, turn: RuntimeTurn, cleared: Cleared): Promise<Start> {
  let handle: string;
  try {
    handle = await connection.link.start(turn.id, turn.body);
  } catch (error) {
    // That a repeat is refused says nothing of the first send.
    if (error instanceof RuntimeFailure && cleared.call.repeatable && cleared.call.sends > 1) {
      await work.commit(async (tx) => {
        const call = await updateCall(tx, await readCall(tx, turn), { repeatable: false });
        await loseSend(tx, work.plan, work.ref, call, connection.quote(error.message));
      });
      return { kind: 'again' };
    }
    if (error instanceof RuntimeFailure) {
      const refusal = failureOf('runtime_error', connection.quote(error.message));
      return {
        kind: 'closed',
        call: await work.commit((tx) => endTurn(tx, turn, { status: 'failed', error: refusal })),
      };
    }
    if (!(error instanceof NoAnswer || error instanceof RuntimeBusy)) throw error;
    const left = error instanceof NoAnswer && error.sent;
    const asking = await commitThroughOutage(work, (tx) =>
      recordSilence(tx, work, cleared, left, connection.quote(error.message)),
    );
    if (asking) return { kind: 'again' };
    // A turn that may be under way is not given up on, as it could then never be stopped.
    if (error instanceof NoAnswer && !left && cleared.call.sends === 1) throw error;
    return waitForRuntime(work, turn, error.retryAfterMs ?? 0);
  }

  await commitThroughOutage(work, (tx) => recordHandle(tx, turn, handle));
  return { kind: 'started', turn: { ...turn, handle } };
}

/** Whoever holds the visit by now, this is the only word of what there is to follow or to stop. It settles any doubt. */
async function recordHandle(tx: RunTransaction, turn: RuntimeTurn, handle: string): Promise<void> {
  await updateRows(tx.manager, RuntimeTurn, { id: turn.id }, { handle });
  const [call, visit] = [await readCall(tx, turn), await readVisit(tx.manager, turn)];
  if (!isOpenCall(call.status) || !visit || hasEnded(visit.status)) return void (await abandonTurn(tx, turn));
  const asked = call.approvalId ? await getRow(tx.manager, Approval, { id: call.approvalId }) : undefined;
  if (asked?.status === 'pending') {
    await closeApproval(tx, asked, { status: 'withdrawn', comment: 'The runtime has answered after all.' });
    await tx.post({ kind: 'wake', runId: turn.runId, key: asked.id });
  }
  await updateCall(tx, call, { status: 'started', error: null });
}

/** Ever more rarely, since a runtime can be full for hours. */
function waitForRuntime(work: Work, turn: RuntimeTurn, retryAfterMs: number): Promise<Suspension> {
  return work.commit(async (tx) => {
    const waitedMs = tx.now.getTime() - turn.createdAt.getTime();
    const forMs = Math.min(Math.max(SHORTEST_WAIT_MS, retryAfterMs, waitedMs / 10), LONGEST_WAIT_MS);
    await updateVisit(tx, work.ref, { waitReason: 'runtime', wakeAt: tx.after(forMs) });
    tx.reconsider(turn.runId);
    return { kind: 'wait', forMs };
  });
}
