import { cutText, ForgeError, toText } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';
import type { RetryPlan } from '../retries/retry';
import type { BulkRun } from './entities';

const CALLS_KEPT = 20;
const ARGUMENT_CHARS = 2000;

/** What a check, or the deed itself, came to for one run. */
export type Finding = Pick<BulkRun, 'state'> &
  Partial<Pick<BulkRun, 'reason' | 'sideEffects' | 'basis' | 'retryId'>>;

/** As much of the calls as a person needs to judge them. The run has them in full. */
export function abridge(effects: RetryPlan['sideEffects']): RetryPlan['sideEffects'] {
  return effects.slice(0, CALLS_KEPT).map((effect) => {
    const text = toText(effect.args);
    return text.length > ARGUMENT_CHARS
      ? { ...effect, args: { cut: cutText(text, ARGUMENT_CHARS) } }
      : effect;
  });
}

/** A refusal holds up no other run. Whatever else went wrong is thrown again, and the run is tried later. */
export function asFinding(error: unknown): Finding {
  if (!(error instanceof ForgeError) || error.code === 'UNAVAILABLE') throw error;
  if (error.code !== 'CONFIRMATION_REQUIRED') return { state: 'skipped', reason: error.message };
  const sideEffects = abridge(error.details?.sideEffects as RetryPlan['sideEffects']);
  return {
    state: 'heldBack',
    reason: `Its calls have changed since the preview. ${error.message}`,
    sideEffects,
  };
}

/** Only for the runs that are still in the state `from`. What a finding does not give stays. */
export async function storeFindings(
  manager: EntityManager,
  operationId: string,
  from: BulkRun['state'],
  findings: (Finding & { number: number })[],
): Promise<void> {
  const column = (name: 'number' | 'state' | 'basis' | 'retryId'): unknown[] =>
    findings.map((each) => each[name]);
  const json = (name: 'reason' | 'sideEffects'): unknown[] =>
    findings.map((each) => JSON.stringify(each[name]));
  await runSql(
    manager,
    `UPDATE bulk_runs b SET state = f.state, retry_id = f.retry_id, reason = f.reason::json,
       basis = coalesce(f.basis, b.basis), side_effects = coalesce(f.side_effects::json, b.side_effects)
     FROM unnest($3::int[], $4::text[], $5::text[], $6::uuid[], $7::text[], $8::text[])
       f(number, state, basis, retry_id, reason, side_effects)
     WHERE (b.operation_id, b.state, b.number) = ($1, $2, f.number)`,
    [
      ...[operationId, from],
      ...[column('number'), column('state'), column('basis'), column('retryId')],
      ...[json('reason'), json('sideEffects')],
    ],
  );
}

export function readNext(
  manager: EntityManager,
  operationId: string,
  state: 'unchecked' | 'ready',
  count: number,
): Promise<(Pick<BulkRun, 'number' | 'runId' | 'basis'> & { isRisky: boolean })[]> {
  return runSql(
    manager,
    `SELECT number, run_id AS "runId", basis, side_effects IS NOT NULL AS "isRisky" FROM bulk_runs
     WHERE operation_id = $1 AND state = '${state}' ORDER BY number LIMIT $2`,
    [operationId, count],
  );
}
