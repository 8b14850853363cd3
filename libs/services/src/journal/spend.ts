import type { CallRequest, CallResult, Failure } from '@forge/domain';
import { type CallHead, type CallKey, emitCall } from './calls';
import type { RunFacts } from './plan';
import { asJson } from './rows';
import type { RunTransaction } from './transaction';

export interface Cap {
  capUsd: number;
  spentUsd: number;
  reservedUsd: number;
}

export interface ModelCall extends CallKey {
  key: string;
  name: string;
  attempt: number;
  request: CallRequest;
  /** Null when the model has no price. */
  worstUsd: number | null;
}

export interface Charge {
  status: 'succeeded' | 'failed' | 'abandoned';
  result?: CallResult;
  error?: Failure;
  usage?: { input: number; output: number };
  /** Left out, the call is charged its worst case. */
  costUsd?: number;
}

/** The caps of the run and of every run above it. */
export function readCaps(tx: RunTransaction, run: RunFacts): Promise<Cap[]> {
  return tx.query<Cap>(
    `SELECT spend_cap_usd::float8 AS "capUsd", cost_usd::float8 AS "spentUsd", reserved_usd::float8 AS "reservedUsd"
     FROM runs WHERE id = ANY($1) AND spend_cap_usd IS NOT NULL`,
    [run.lineage],
  );
}

/** Records the call as started, and reserves its worst case against every cap above it. */
export function startModelCall(tx: RunTransaction, run: RunFacts, call: ModelCall): void {
  tx.send(
    `WITH reserved AS (
       UPDATE runs SET reserved_usd = reserved_usd + round($9::numeric, 10)
       WHERE id = ANY($10) AND spend_cap_usd IS NOT NULL)
     INSERT INTO run_calls (run_id, visit, item, number, key, kind, name, status, attempt, sends, repeatable,
       gate, request, worst_usd, after_seq, started_at)
     SELECT id, $2, $3, $4, $5, 'model', $6, 'started', $7, 1, true, 'none', $8, $9::numeric, last_seq, $11
     FROM runs WHERE id = $1`,
    [
      ...[call.runId, call.visit, call.item, call.number, call.key, asJson(call.name), call.attempt],
      ...[asJson(call.request), call.worstUsd, run.lineage, tx.now],
    ],
  );
  emitCall(tx, { ...call, kind: 'model', status: 'started' });
}

/** Closes a started model call, once, and moves its reservation into the cost of the runs above it. */
export async function chargeModelCall(
  tx: RunTransaction,
  call: CallKey & Pick<CallHead, 'name'>,
  { status, result, error, usage, costUsd }: Charge,
): Promise<void> {
  const charged = await tx.query(
    `WITH call AS (
       UPDATE run_calls SET status = $5, result = $6, error = $7, input_tokens = $8, output_tokens = $9,
         cost_usd = coalesce($10, worst_usd), ended_at = $11
       WHERE (run_id, visit, item, number) = ($1, $2, $3, $4) AND status = 'started'
       RETURNING worst_usd, cost_usd, input_tokens, output_tokens)
     UPDATE runs r SET
       reserved_usd = CASE WHEN r.spend_cap_usd IS NULL THEN 0 ELSE r.reserved_usd - call.worst_usd END,
       cost_usd = r.cost_usd + coalesce(call.cost_usd, 0),
       cost_unknown = r.cost_unknown OR call.cost_usd IS NULL,
       input_tokens = r.input_tokens + coalesce(call.input_tokens, 0),
       output_tokens = r.output_tokens + coalesce(call.output_tokens, 0)
     FROM call WHERE r.id = ANY(CAST((SELECT lineage FROM runs WHERE id = $1) AS uuid[]))
     RETURNING r.id`,
    [
      ...[call.runId, call.visit, call.item, call.number, status, asJson(result), asJson(error)],
      ...[usage?.input, usage?.output, costUsd, tx.now],
    ],
  );
  if (charged.length > 0) emitCall(tx, { ...call, kind: 'model', status });
}
