import { type BudgetStanding, nextReset } from '@forge/domain';
import type { Prepared } from '../platform/prepared';
import type { Account } from './accounts';

// A budget keeps no sum of its own. It is read off the ledger each time, so a new or changed one is right at once, and
// settling a call needs no lock.

/** Of a ledger entry: what it is spent within. */
export const WITHIN = 'coalesce(within_ids, array_remove(ARRAY[definition_id], NULL))';
/** What an outside agent says that it spent is not Forge's to hold back. */
export const IS_BUDGETED = `model <> 'reported'`;

export const dayOf = (time: string): string => `(${time} AT TIME ZONE 'UTC')::date`;

/** One statement, so that it sees a cost in exactly one of its three places. */
const STANDINGS = `
  WITH budgets AS (
    SELECT *, date_trunc(per, $2::timestamptz AT TIME ZONE 'UTC')::date AS first FROM workspace_budgets
    WHERE workspace_id = $1 AND ($3::uuid[] IS NULL OR of_ids IS NULL OR of_ids && $3)
  ), costs AS MATERIALIZED (
    SELECT day, within_ids, cost_usd, false AS is_open FROM ledger_days
    WHERE workspace_id = $1 AND day >= (SELECT min(first) FROM budgets)
    UNION ALL SELECT ${dayOf('at')}, ${WITHIN}, cost_usd, state = 'open' FROM ledger_entries
    WHERE workspace_id = $1 AND state <> 'counted' AND ${IS_BUDGETED}
    UNION ALL SELECT ${dayOf('at')}, within_ids, worst_usd, true FROM budget_reservations WHERE workspace_id = $1)
  SELECT id, name, per, cap_usd::float8 AS "capUsd", coalesce(warned_until > $2, false) AS warned, sums.*
  FROM budgets, LATERAL (
    SELECT coalesce(sum(cost_usd) FILTER (WHERE NOT is_open), 0)::float8 AS "spentUsd",
      coalesce(sum(cost_usd) FILTER (WHERE is_open), 0)::float8 AS "reservedUsd"
    FROM costs WHERE day >= first AND day < first + ('1 ' || per)::interval AND (of_ids IS NULL OR of_ids && within_ids)) sums
  ORDER BY per = 'day', name`;

/**
 * The workspace's budgets in the periods that hold `at`: all of them, or those that cover a call within these
 * definitions. Those that reset last come first. It checks nobody's access.
 */
export async function readStandings(
  reader: Prepared,
  workspaceId: string,
  at: Date,
  withinIds?: string[],
): Promise<BudgetStanding[]> {
  const rows = await reader.query<Omit<BudgetStanding, 'resetsAt'>>(STANDINGS, [workspaceId, at, withinIds]);
  return rows.map((row) => ({ ...row, resetsAt: nextReset(row.per, at) }));
}

/**
 * The budgets that cover a call, against which nobody else can reserve until the commit. A workspace has one lock for
 * all of them. Take it after every other lock, so that it cannot be part of a deadlock.
 */
export async function holdBudgets(
  reader: Prepared,
  { workspaceId, withinIds, definitionId }: Account,
  at: Date,
): Promise<BudgetStanding[]> {
  const [, budgets] = await Promise.all([
    reader.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [`forge:budgets:${workspaceId}`]),
    readStandings(reader, workspaceId, at, withinIds ?? (definitionId ? [definitionId] : [])),
  ]);
  return budgets;
}
