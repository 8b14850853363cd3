import type { FailedVerdict, WorkRef } from '@forge/domain';
import { readCalls, type RunTransaction } from '@forge/services/journal';

/** For an attempt that has run out of time. What a runtime had done by then is unknown, so its turn is not made again unasked. */
export async function verdictOfTimeOut(tx: RunTransaction, ref: WorkRef): Promise<FailedVerdict> {
  const turns = await readCalls(tx.manager, ref, { kind: 'runtime' });
  const cutShort = turns.some(({ error }) => error?.code === 'timeout');
  return { kind: 'failed', fault: cutShort ? 'final' : 'retryable' };
}
