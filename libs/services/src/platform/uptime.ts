import { LIMITS, outagesBetween, type Period } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { runSql } from './sql';

// Forge is up while some worker reaches both Postgres and Temporal, however busy it is.

const LONGEST_BREAK = `interval '${LIMITS.scheduleLatenessMs} milliseconds'`;
/** A slot that is older than this and still unrecorded did come due in an outage. */
const KEPT_FOR = `interval '30 days'`;

/** SQL for since when Forge has been up without a break. Null if it is down. */
export const UP_SINCE = `(SELECT min(since) FROM uptime WHERE until > now() - ${LONGEST_BREAK})`;

export async function isUp(manager: EntityManager): Promise<boolean> {
  return (await runSql(manager, `SELECT WHERE ${UP_SINCE} IS NOT NULL`)).length > 0;
}

export async function markUp(manager: EntityManager): Promise<void> {
  await runSql(
    manager,
    `WITH old AS (DELETE FROM uptime WHERE until < now() - ${KEPT_FOR})
     INSERT INTO uptime (since, until) VALUES (coalesce(${UP_SINCE}, now()), now())
     ON CONFLICT (since) DO UPDATE SET until = now()`,
  );
}

/** Enough of them to tell the downtime between `from` and `now`. */
export async function readOutages(manager: EntityManager, from: Date, now: Date): Promise<Period[]> {
  const periods = await runSql<{ since: Date; until: Date }>(
    manager,
    `SELECT since, until FROM uptime WHERE until >= $1::timestamptz - ${LONGEST_BREAK}`,
    [from],
  );
  const uptime = periods.map(({ since, until }) => ({ since: since.getTime(), until: until.getTime() }));
  return outagesBetween(uptime, now.getTime());
}
