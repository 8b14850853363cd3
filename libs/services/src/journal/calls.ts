import { isOpenCall } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { findRows, getRow, insertRow, updateRows } from '../platform/rows';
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
      'error' | 'result' | 'approvalId' | 'childRunId' | 'afterSeq' | 'sends' | 'startedAt' | 'endedAt'
    >
  >;

export function readCalls(
  manager: EntityManager,
  { runId, visit, item }: VisitKey,
  only: Partial<CallHead> = {},
): Promise<Call[]> {
  return findRows(manager, Call, { ...only, runId, visit, item }, ['number']);
}

export function readCall(tx: RunTransaction, { runId, visit, item, number }: CallKey): Promise<Call> {
  return getRow(tx.manager, Call, { runId, visit, item, number });
}

export async function addCalls(tx: RunTransaction, calls: NewCall[]): Promise<void> {
  if (calls.length === 0) return;
  await insertRow(tx.manager, Call, calls);
  for (const call of calls) emitCall(tx, call);
}

/** Returns the call as it then stands. */
export async function updateCall(tx: RunTransaction, call: Call, changes: Partial<Call>): Promise<Call> {
  const { runId, visit, item, number } = call;
  const closes = changes.status !== undefined && !isOpenCall(changes.status);
  const written = closes ? { ...changes, endedAt: tx.now } : changes;
  await updateRows(tx.manager, Call, { runId, visit, item, number }, written);
  const updated = { ...call, ...written };
  if (updated.status !== call.status) {
    emitCall(tx, updated);
    tx.reconsider(runId);
  }
  return updated;
}

export function emitCall(
  tx: RunTransaction,
  { runId, visit, item, number, kind, name, status }: CallHead,
): void {
  tx.emit(runId, { type: 'call.status', visit, item, call: number, kind, name, status });
}
