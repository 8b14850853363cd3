import { isOpenCall, OWN_CALL } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { Table } from '../platform/table';
import { Call } from './entities';
import type { RunTransaction } from './transaction';
import type { VisitKey } from './visits';

export type CallKey = VisitKey & { number: number };
export type CallHead = CallKey & Pick<Call, 'kind' | 'name' | 'status'>;
export type NewCall = CallHead &
  Pick<Call, 'key' | 'attempt' | 'repeatable' | 'gate' | 'request'> &
  Partial<
    Pick<
      Call,
      | 'error'
      | 'result'
      | 'costUsd'
      | 'approvalId'
      | 'childRunId'
      | 'afterSeq'
      | 'sends'
      | 'startedAt'
      | 'endedAt'
    >
  >;

export function readCalls(
  manager: EntityManager,
  { runId, visit, item }: VisitKey,
  only: Partial<CallHead> = {},
): Promise<Call[]> {
  return new Table(manager, Call).find({ ...only, runId, visit, item }, 'number');
}

export function readCall(tx: RunTransaction, { runId, visit, item, number }: CallKey): Promise<Call> {
  return new Table(tx.manager, Call).get({ runId, visit, item, number });
}

export async function addCalls(tx: RunTransaction, calls: NewCall[]): Promise<void> {
  const table = new Table(tx.manager, Call);
  await Promise.all(calls.map((call) => table.insert(call)));
  for (const call of calls) emitCall(tx, call);
}

/** A step is under way, and not waiting, while a call of it is ready or has left, and once its only call is back. */
function mayChangeWaiting(before: Call, after: Call): boolean {
  if (after.childRunId) return true;
  if (before.status === 'ready') return after.status !== 'started';
  const isOnlyCall = before.key === OWN_CALL && before.kind === 'tool';
  return !(isOnlyCall && before.status === 'started' && after.status === 'succeeded');
}

/** Returns the call as it then stands. */
export async function updateCall(tx: RunTransaction, call: Call, changes: Partial<Call>): Promise<Call> {
  const { runId, visit, item, number } = call;
  const closes = changes.status !== undefined && !isOpenCall(changes.status);
  const written = closes ? { ...changes, endedAt: tx.now } : changes;
  await new Table(tx.manager, Call).update({ runId, visit, item, number }, written);
  const updated = { ...call, ...written };
  if (updated.status !== call.status) {
    emitCall(tx, updated);
    if (mayChangeWaiting(call, updated)) tx.reconsider(runId);
  }
  return updated;
}

export function emitCall(
  tx: RunTransaction,
  { runId, visit, item, number, kind, name, status }: CallHead,
): void {
  tx.emit(runId, { type: 'call.status', visit, item, call: number, kind, name, status });
}
