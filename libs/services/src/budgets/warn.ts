import { type BudgetStanding, isWarningDue, messageOf } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { RunTransaction } from '../journal/transaction';
import { readStandings } from '../ledger/budgets';
import { raiseNotice } from '../notices/raise';
import { type Posted, transactAndPost } from '../platform/outbox';
import type { Platform } from '../platform/platform';
import { preparedOn } from '../platform/prepared';
import { oneRow, runSql } from '../platform/sql';

/** By the database's clock, which every process shares. */
export async function readStandingsNow(
  manager: EntityManager,
  workspaceId: string,
): Promise<BudgetStanding[]> {
  const { now } = await oneRow<{ now: Date }>(manager, 'SELECT clock_timestamp() AS now');
  return readStandings(preparedOn(manager), workspaceId, now);
}

/** Warns of each budget that has reached 80% in this period, once. It waits for no lock: the sweep tries again. */
export async function warnOfBudgets(manager: EntityManager, workspaceId: string): Promise<Posted[]> {
  const posted: Posted[] = [];
  for (const budget of await readStandingsNow(manager, workspaceId)) {
    if (!isWarningDue(budget, budget.spentUsd)) continue;
    const marked = await runSql(
      manager,
      `UPDATE workspace_budgets SET warned_until = $2 WHERE id = (
         SELECT id FROM workspace_budgets WHERE id = $1 AND cap_usd = $3 AND warned_until IS DISTINCT FROM $2
         FOR NO KEY UPDATE SKIP LOCKED) RETURNING id`,
      [budget.id, budget.resetsAt, budget.capUsd.toFixed(10)],
    );
    if (marked.length > 0)
      posted.push(await raiseNotice(manager, { workspaceId, event: 'budget', detail: budget.id }));
  }
  return posted;
}

/** Once the transaction that books a cost has committed. */
export function warnOfBudgetsAfter({ reports, tree }: RunTransaction): void {
  reports.push((platform) => {
    transactAndPost(platform, (manager) => warnOfBudgets(manager, tree.workspaceId)).catch((error: unknown) =>
      platform.log.warn(`A budget's warning is left to the sweep: ${messageOf(error)}`),
    );
  });
}

export async function sweepBudgets(platform: Platform): Promise<void> {
  const workspaces = await runSql<{ id: string }>(
    platform.db.manager,
    'SELECT DISTINCT workspace_id AS id FROM workspace_budgets WHERE NOT coalesce(warned_until > now(), false)',
  );
  for (const { id } of workspaces) await transactAndPost(platform, (manager) => warnOfBudgets(manager, id));
}
