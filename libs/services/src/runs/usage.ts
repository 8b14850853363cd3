import { ForgeError } from '@forge/domain';
import type { Context } from '../platform/platform';
import { queryRows } from '../platform/rows';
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
  /** Runs that used a model with no price. */
  unpricedRuns: number;
}

export interface Usage {
  total: UsageTotals;
  days: (UsageTotals & { day: string })[];
  agents: (UsageTotals & { kind: string; name: string; title: string | null })[];
}

const TOTALS = `count(r.id)::int AS runs, count(*) FILTER (WHERE r.status = 'failed')::int AS failures,
  coalesce(sum(r.cost_usd), 0)::float8 AS "costUsd", count(*) FILTER (WHERE r.cost_unknown)::int AS "unpricedRuns"`;

/** Of the top-level runs that the actor can see, by the day on which each began. A run's cost includes its children's. */
export async function getUsage({ db, actor }: Context, { days, timeZone }: UsageRequest): Promise<Usage> {
  if (days < 1 || days > MAX_DAYS)
    throw new ForgeError('BAD_INPUT', `Ask for 1 to ${MAX_DAYS} days.`, { field: 'days' });
  const query = <T>(sql: string): Promise<T[]> =>
    queryRows<T>(
      db.manager,
      `WITH span AS (SELECT (now() AT TIME ZONE $1)::date - ($2::int - 1) AS first), counted AS (
         SELECT r.id, r.status, r.cost_usd, r.cost_unknown, r.definition_id, (r.created_at AT TIME ZONE $1)::date AS day
         FROM runs r WHERE ${visibleRun('r', actor)} AND r.parent_id IS NULL
           AND r.created_at >= (SELECT first::timestamp AT TIME ZONE $1 FROM span)) ${sql}`,
      [timeZone, days],
    ).catch((error: unknown) => {
      if (!(error instanceof Error && 'code' in error && error.code === '22023')) throw error;
      throw new ForgeError('BAD_INPUT', 'That is not a time zone. Write one like Europe/Paris.', {
        field: 'timeZone',
      });
    });

  const byDay = await query<Usage['days'][number]>(
    `SELECT to_char(first + n, 'YYYY-MM-DD') AS day, ${TOTALS} FROM span CROSS JOIN generate_series(0, $2 - 1) n
     LEFT JOIN counted r ON r.day = first + n GROUP BY first, n ORDER BY n`,
  );
  const agents = await query<Usage['agents'][number]>(
    `SELECT d.kind, d.name, max(d.title) AS title, ${TOTALS} FROM counted r JOIN definitions d ON d.id = r.definition_id
     GROUP BY d.kind, d.name ORDER BY "costUsd" DESC, runs DESC, d.name LIMIT ${AGENTS_LISTED}`,
  );
  const sum = (key: keyof UsageTotals): number => byDay.reduce((total, day) => total + day[key], 0);
  const total = {
    runs: sum('runs'),
    failures: sum('failures'),
    costUsd: sum('costUsd'),
    unpricedRuns: sum('unpricedRuns'),
  };
  return { total, days: byDay, agents };
}
