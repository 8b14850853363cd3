import { ForgeError, hasRole } from '@forge/domain';
import { escapeLiteral } from 'pg';
import { visibleDefinition } from '../definitions/visibility';
import type { Purpose } from '../ledger/accounts';
import { isListedRun } from '../journal/real-runs';
import type { Actor, Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { visibleRun } from './find';

const MAX_DAYS = 366;
const AGENTS_LISTED = 100;

export interface UsageRequest {
  /** Up to and including today. */
  days: number;
  /** An IANA name, which says where a day ends. */
  timeZone: string;
}

export interface UsageTotals {
  runs: number;
  failures: number;
  /** As far as it is known. */
  costUsd: number;
  /** Runs whose cost is unknown. */
  unpricedRuns: number;
  /** Those of them that a runtime or an outside agent worked on, where no price would help. */
  outsideRuns: number;
  /** Calls outside any run to a model with no price. */
  unpricedCalls: number;
}

export interface Usage {
  total: UsageTotals;
  days: (UsageTotals & { day: string })[];
  agents: (UsageTotals & { kind: string; name: string; title: string | null })[];
  purposes: (UsageTotals & { purpose: Purpose })[];
}

const NOTHING: UsageTotals = {
  runs: 0,
  failures: 0,
  costUsd: 0,
  unpricedRuns: 0,
  outsideRuns: 0,
  unpricedCalls: 0,
};

const TOTALS = `count(status)::int AS runs, count(*) FILTER (WHERE status = 'failed')::int AS failures,
  coalesce(sum(cost_usd), 0)::float8 AS "costUsd", count(DISTINCT run_id) FILTER (WHERE unpriced)::int AS "unpricedRuns",
  count(DISTINCT run_id) FILTER (WHERE unpriced AND model IN ('runtime', 'reported'))::int AS "outsideRuns",
  count(*) FILTER (WHERE unpriced AND run_id IS NULL)::int AS "unpricedCalls"`;

/** An admin's sums are whole, so they have what others spent on Forge, though not those runs. */
function visibleEntry(actor: Actor): string {
  const inWorkspace = `e.workspace_id = ${escapeLiteral(actor.workspaceId)}`;
  if (hasRole(actor.role, 'admin')) return inWorkspace;
  const own = `e.private_to = ${escapeLiteral(actor.userId)}`;
  const seen = `e.definition_id IN (SELECT seen.id FROM definitions seen WHERE ${visibleDefinition('seen', actor)})`;
  return `${inWorkspace} AND (e.definition_id IS NULL AND ${own} OR ${seen} AND (e.private_to IS NULL OR ${own}))`;
}

/** The top-level runs that the actor can see, by the day on which each began, and the ledger, by the day of each call. */
export async function getUsage({ db, actor }: Context, { days, timeZone }: UsageRequest): Promise<Usage> {
  if (days < 1 || days > MAX_DAYS)
    throw new ForgeError('BAD_INPUT', `Ask for 1 to ${MAX_DAYS} days.`, { field: 'days' });
  const since = '(SELECT first::timestamp AT TIME ZONE $1 FROM span)';
  const query = <T>(sql: string): Promise<T[]> =>
    runSql<T>(
      db.manager,
      `WITH span AS (SELECT (now() AT TIME ZONE $1)::date - ($2::int - 1) AS first), counted AS (
         SELECT (r.created_at AT TIME ZONE $1)::date AS day, 'run' AS purpose, r.definition_id, r.id AS run_id, r.status,
           0 AS cost_usd, false AS unpriced, NULL AS model
         FROM runs r WHERE ${visibleRun('r', actor)} AND r.parent_id IS NULL AND ${isListedRun('r')} AND r.created_at >= ${since}
         UNION ALL
         SELECT (e.at AT TIME ZONE $1)::date, e.purpose, e.definition_id, e.run_id, NULL, e.cost_usd, e.cost_usd IS NULL, e.model
         FROM ledger_entries e WHERE ${visibleEntry(actor)} AND e.at >= ${since}) ${sql}`,
      [timeZone, days],
    ).catch((error: unknown) => {
      if (!(error instanceof Error && 'code' in error && error.code === '22023')) throw error;
      throw new ForgeError('BAD_INPUT', 'That is not a time zone. Write one like Europe/Paris.', {
        field: 'timeZone',
      });
    });

  const byDay = await query<Usage['days'][number]>(
    `SELECT to_char(first + n, 'YYYY-MM-DD') AS day, ${TOTALS} FROM span CROSS JOIN generate_series(0, $2 - 1) n
     LEFT JOIN counted c ON c.day = first + n GROUP BY first, n ORDER BY n`,
  );
  const agents = await query<Usage['agents'][number]>(
    `SELECT d.kind, d.name, max(d.title) AS title, ${TOTALS} FROM counted c JOIN definitions d ON d.id = c.definition_id
     WHERE purpose = 'run' GROUP BY d.kind, d.name ORDER BY "costUsd" DESC, runs DESC, d.name LIMIT ${AGENTS_LISTED}`,
  );
  const purposes = await query<Usage['purposes'][number]>(
    `SELECT purpose, ${TOTALS} FROM counted GROUP BY purpose ORDER BY "costUsd" DESC, purpose`,
  );
  const total = { ...NOTHING };
  for (const key of Object.keys(total) as (keyof UsageTotals)[])
    total[key] = purposes.reduce((sum, each) => sum + each[key], 0);
  return { total, days: byDay, agents, purposes };
}
