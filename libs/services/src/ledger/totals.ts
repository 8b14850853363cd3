import type { EntityManager } from 'typeorm';
import { addToTotals, type Sample, seriesOf } from '../platform/meter';
import type { Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import { dayOf, IS_BUDGETED, WITHIN } from './budgets';

// The sweep adds entries to the totals of the metrics and to the sums by day that budgets read, so that a scrape or a call
// sums only the newest and not the whole ledger.

/** More than any month has. */
const DAYS_KEPT = 35;

interface Sums {
  model: string;
  usd: number;
  input: number;
  output: number;
}

const SUMS = `SELECT model, coalesce(sum(cost_usd), 0)::float8 AS usd,
  sum(input_tokens)::float8 AS input, sum(output_tokens)::float8 AS output`;

function samplesOf({ model, usd, input, output }: Sums): Sample[] {
  return [
    [seriesOf('forge_spend_usd_total', { model }), usd],
    [seriesOf('forge_model_tokens_total', { model, type: 'input' }), input],
    [seriesOf('forge_model_tokens_total', { model, type: 'output' }), output],
  ];
}

/** What the totals lack. An open entry is left out, as a counter must not fall when it is settled. */
export async function readUncounted(manager: EntityManager): Promise<Sample[]> {
  const sql = `${SUMS} FROM ledger_entries WHERE state = 'settled' GROUP BY model`;
  return (await runSql<Sums>(manager, sql, [])).flatMap(samplesOf);
}

/** For the sweep. An entry that has been open for an hour lost its process, and stays at its worst. */
export function countLedger({ db }: Platform): Promise<void> {
  return db.transaction(async (manager) => {
    const sums = await runSql<Sums>(
      manager,
      `WITH counted AS (
         UPDATE ledger_entries SET state = 'counted'
         WHERE state <> 'counted' AND (state = 'settled' OR at < now() - interval '1 hour') RETURNING *),
       days AS (
         INSERT INTO ledger_days AS d SELECT workspace_id, ${dayOf('at')}, ${WITHIN}, sum(cost_usd) FROM counted
         WHERE cost_usd > 0 AND ${IS_BUDGETED} GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
         ON CONFLICT (workspace_id, day, within_ids) DO UPDATE SET cost_usd = d.cost_usd + excluded.cost_usd)
       ${SUMS} FROM counted GROUP BY model`,
      [],
    );
    await addToTotals(manager, sums.flatMap(samplesOf));
    await runSql(
      manager,
      `DELETE FROM ledger_days d WHERE day < current_date - ${DAYS_KEPT} OR NOT EXISTS (SELECT FROM workspaces WHERE id = d.workspace_id)`,
    );
  });
}
