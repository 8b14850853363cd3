import type { CallResult, Failure, ModelRequest } from '@forge/domain';
import { asJson } from '../platform/sql';
import { SETTLE_SHARED_CAP } from './shared-caps';
import { type CallHead, type CallKey, emitCall } from './calls';
import type { RunFacts } from './plan';
import type { RunTransaction } from './transaction';

export interface Cap {
  capUsd: number;
  spentUsd: number;
  reservedUsd: number;
  /** It is a shared cap, and no run's own. */
  shared: boolean;
}

export interface ModelCall extends CallKey {
  key: string;
  name: string;
  attempt: number;
  request: ModelRequest;
  /** Null when the model has no price. */
  worstUsd: number | null;
  /** The least that a cap must have left for such a call to be made. */
  leastUsd?: number;
  /** The agents and workflows whose budgets it draws on. */
  withinIds?: string[];
}

export interface Charge {
  status: 'succeeded' | 'failed' | 'abandoned';
  result?: CallResult;
  error?: Failure;
  usage?: { input: number; output: number };
  /** Left out, the call is charged its worst case. */
  costUsd?: number;
}

const OF_RUN =
  'workspace_id, purpose, definition_id, run_id, private_to, model, cost_usd, input_tokens, output_tokens';
const RUNS_ACCOUNT = `r.workspace_id, 'run', r.root_definition_id, r.root_id, r.private_to`;

/** Begins the insert of a ledger entry for the run `r`. Follow it with the model, the cost, and the tokens in and out. */
export const BOOK_TO_RUN = `INSERT INTO ledger_entries (${OF_RUN}) SELECT ${RUNS_ACCOUNT}`;

/** Whether a cap can apply to it, without asking Postgres. */
export function mayBeCapped({ parentId, spendCapUsd, sharedCapId }: RunFacts): boolean {
  return parentId !== null || spendCapUsd !== null || sharedCapId !== null;
}

/** The caps of the run and of every run above it, and its shared cap, which stays locked until the commit. */
export function readCaps(tx: RunTransaction, run: RunFacts): Promise<Cap[]> {
  return tx.query<Cap>(
    `WITH shared_cap AS (SELECT * FROM shared_caps WHERE id = $2 AND cap_usd IS NOT NULL FOR NO KEY UPDATE)
     SELECT spend_cap_usd::float8 AS "capUsd", cost_usd::float8 AS "spentUsd", reserved_usd::float8 AS "reservedUsd",
            false AS shared
     FROM runs WHERE id = ANY($1) AND spend_cap_usd IS NOT NULL
     UNION ALL SELECT cap_usd::float8, cost_usd::float8, reserved_usd::float8, true FROM shared_cap`,
    [run.lineage, run.sharedCapId],
  );
}

/**
 * Records the call as started, and reserves its worst case against every cap above it. It reserves for budgets even where
 * there is none, so that one which is made during the call counts it.
 */
export function startModelCall(tx: RunTransaction, run: RunFacts, call: ModelCall): void {
  if (run.sharedCapId) {
    const sql = `UPDATE shared_caps SET reserved_usd = reserved_usd + round($2::numeric, 10),
      least_call_usd = least(least_call_usd, $3) WHERE id = $1 AND cap_usd IS NOT NULL`;
    tx.send(sql, [run.sharedCapId, call.worstUsd, call.leastUsd]);
  }
  if (mayBeCapped(run)) {
    const sql = `UPDATE runs SET reserved_usd = reserved_usd + round($2::numeric, 10)
      WHERE id = ANY($1) AND spend_cap_usd IS NOT NULL`;
    tx.send(sql, [run.lineage, call.worstUsd]);
  }
  tx.send(
    `WITH reserved AS (
       INSERT INTO budget_reservations SELECT $1, $2, $3, $4, $11, $10, $12, $9::numeric WHERE $9::numeric > 0)
     INSERT INTO run_calls (run_id, visit, item, number, key, kind, name, status, attempt, sends, repeatable,
       gate, request, worst_usd, after_seq, started_at)
     SELECT id, $2, $3, $4, $5, 'model', $6, 'started', $7, 1, true, 'none', $8, $9::numeric, last_seq, $10
     FROM runs WHERE id = $1`,
    [
      call.runId,
      call.visit,
      call.item,
      call.number,
      call.key,
      asJson(call.name),
      call.attempt,
      asJson(call.request),
      call.worstUsd,
      tx.now,
      run.workspaceId,
      call.withinIds,
    ],
  );
  emitCall(tx, { ...call, kind: 'model', status: 'started' });
}

/**
 * Closes a started model call, once, and moves its reservation into the cost of the runs above it. It is booked in the
 * ledger at the time when it began, so that it counts in the day whose budget allowed it.
 */
export async function chargeModelCall(
  tx: RunTransaction,
  call: CallKey & Pick<CallHead, 'name'> & Pick<ModelCall, 'withinIds'>,
  { status, result, error, usage, costUsd }: Charge,
): Promise<void> {
  const [charged] = await tx.query<{
    sharedCapId: string | null;
    worstUsd: string | null;
    costUsd: string | null;
    startedAt: Date;
  }>(
    `WITH call AS (
       UPDATE run_calls SET status = $5, result = $6, error = $7, input_tokens = $8, output_tokens = $9,
         cost_usd = coalesce($10, worst_usd), ended_at = $11
       WHERE (run_id, visit, item, number) = ($1, $2, $3, $4) AND status = 'started'
       RETURNING started_at, worst_usd, cost_usd, input_tokens, output_tokens),
     released AS (
       DELETE FROM budget_reservations WHERE (run_id, visit, item, number) = ($1, $2, $3, $4) RETURNING within_ids),
     booked AS (
       INSERT INTO ledger_entries (${OF_RUN}, at, within_ids)
       SELECT ${RUNS_ACCOUNT}, $12, call.cost_usd, coalesce(call.input_tokens, 0), coalesce(call.output_tokens, 0),
         call.started_at, coalesce($13, (SELECT within_ids FROM released), r.caller_ids || r.definition_id)
       FROM call, runs r WHERE r.id = $1 AND (call.cost_usd IS DISTINCT FROM 0 OR call.input_tokens IS NOT NULL))
     UPDATE runs r SET
       reserved_usd = CASE WHEN r.spend_cap_usd IS NULL THEN 0 ELSE r.reserved_usd - call.worst_usd END,
       cost_usd = r.cost_usd + coalesce(call.cost_usd, 0),
       cost_unknown = r.cost_unknown OR call.cost_usd IS NULL,
       input_tokens = r.input_tokens + coalesce(call.input_tokens, 0),
       output_tokens = r.output_tokens + coalesce(call.output_tokens, 0)
     FROM call WHERE r.id = ANY(CAST((SELECT lineage FROM runs WHERE id = $1) AS uuid[]))
     RETURNING r.shared_cap_id AS "sharedCapId", call.worst_usd AS "worstUsd", call.cost_usd AS "costUsd",
       call.started_at AS "startedAt"`,
    [
      call.runId,
      call.visit,
      call.item,
      call.number,
      status,
      asJson(result),
      asJson(error),
      usage?.input,
      usage?.output,
      costUsd,
      tx.now,
      call.name,
      call.withinIds,
    ],
  );
  if (!charged) return;
  emitCall(tx, { ...call, kind: 'model', status });
  tx.reports.push(({ meter }) => {
    const model = call.name;
    meter.record(
      'forge_model_call_seconds',
      { model, status },
      (tx.now.getTime() - charged.startedAt.getTime()) / 1000,
    );
  });
  if (charged.sharedCapId)
    tx.send(SETTLE_SHARED_CAP, [charged.sharedCapId, charged.costUsd, charged.worstUsd]);
}

/** For a cost that is no model call of the run's, such as embedding a question. Null is unknown. The call books itself. */
export function addCost(tx: RunTransaction, run: RunFacts, usd: number | null): void {
  tx.send(
    `UPDATE runs SET cost_usd = cost_usd + coalesce($2::numeric, 0), cost_unknown = cost_unknown OR $2 IS NULL
     WHERE id = ANY($1)`,
    [run.lineage, usd],
  );
  if (run.sharedCapId) tx.send(SETTLE_SHARED_CAP, [run.sharedCapId, usd, 0]);
}
