import { HAS_TO_WAIT } from '../journal/concurrency';
import type { Context } from '../platform/platform';
import { fromPlaces, type Place, queryPlaces } from './columns';
import { visibleRun } from './find';

/** Every run is queued for a moment, which is no news. */
const WORTH_SAYING = `interval '3 seconds'`;
const COUNTED = 2000;

interface QueueWait {
  kind: 'turn' | 'queue';
  message: string;
  behind: number;
}

interface QueuedRow {
  name: string;
  /** Its `limits.concurrency`, if that is what holds it. */
  most: number | null;
  /** Runs that were queued before it: of its own definition, and of its whole workspace. */
  own: number;
  all: number;
}

function earlierRuns(count: number): string {
  const number = count.toLocaleString('en-US');
  return count === 1 ? '1 earlier run' : `${count < COUNTED ? number : `at least ${number}`} earlier runs`;
}

function describe({ name, most, own, all }: QueuedRow): QueueWait {
  if (most !== null) {
    const place = own > 0 ? `, behind ${earlierRuns(own)}` : '';
    const message = `Waiting for its turn${place}: at most ${most} may be under way at once.`;
    return { kind: 'turn', message, behind: own };
  }
  if (own > 0)
    return {
      kind: 'queue',
      message: `Waiting for a worker, behind ${earlierRuns(own)} of ${name}.`,
      behind: own,
    };
  const message =
    all > 0
      ? `Waiting for a worker, in turn with ${earlierRuns(all)} of other agents and workflows.`
      : 'Waiting for a worker to be free.';
  return { kind: 'queue', message, behind: 0 };
}

/** What each queued run is behind. It counts only runs that the actor can see. */
export async function queueWaits(ctx: Context, runs: readonly Place[]): Promise<QueueWait[][]> {
  const earlier = (also: string): string => `(SELECT count(*)::int FROM (
    SELECT FROM runs e WHERE e.status = 'queued' AND e.created_at < r.created_at AND ${also}
      AND ${visibleRun('e', ctx.actor)} LIMIT ${COUNTED}) seen)`;
  const sql = `
    SELECT p.n, d.name, held.most, ${earlier('e.definition_id = r.definition_id')} AS own,
      ${earlier('e.max_concurrency IS NULL')} AS "all"
    FROM ${fromPlaces(ctx)} JOIN definitions d ON d.id = r.definition_id,
      LATERAL (SELECT CASE WHEN r.status = 'queued' AND ${HAS_TO_WAIT} THEN r.max_concurrency END AS most) held
    WHERE r.status = 'queued' AND (held.most IS NOT NULL OR r.created_at < now() - ${WORTH_SAYING})`;
  return (await queryPlaces<QueuedRow>(ctx, runs, sql)).map((rows) => rows.map(describe));
}
