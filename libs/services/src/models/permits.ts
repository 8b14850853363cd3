import { messageOf, type ModelDefinition } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { takeLock } from '../platform/locks';
import { post, type Posted, transactAndPost } from '../platform/outbox';
import type { Platform } from '../platform/platform';
import { oneRow, runSql } from '../platform/sql';

// A model's `limits`, across all workers. A call joins the model's line, is granted a permit in its turn, and uses it.

/** A permit that its worker does not renew, or that nobody comes for, is given to the next in line after this. */
const LEASE_MS = 20_000;
/** A place in line is kept this long after its holder was due back. */
const PLACE_MS = 10 * 60_000;
/** A run is woken when its turn comes, so it looks only in case a holder has died. Anything else has to look. */
const LOOK_MS = { run: 15_000, other: 1000, longest: 5 * 60_000 };
const MINUTE_MS = 60_000;

const NOW = 'statement_timestamp()';
const OF_MODEL = 'workspace_id = $1 AND model = $2';
const inMs = (parameter: string): string => `${NOW} + ${parameter} * interval '1 millisecond'`;

export interface Waiter {
  workspaceId: string;
  /** The same at each try of one call, so that it keeps its place. A run is woken with it. */
  holder: string;
  runId?: string;
}

interface Permit {
  /** A call that was not sent after all does not count against the minute. */
  release: (wasSent: boolean) => Promise<void>;
}

export function isLimited({ limits }: ModelDefinition): boolean {
  return (limits?.concurrency ?? limits?.requestsPerMinute) !== undefined;
}

/** Grants what the limits now allow to the first in line, and wakes them. */
async function admit(
  manager: EntityManager,
  waiter: Waiter,
  { name, limits }: ModelDefinition,
): Promise<Posted[]> {
  const model = [waiter.workspaceId, name];
  await runSql(
    manager,
    `DELETE FROM model_permits WHERE ${OF_MODEL} AND expires_at <= ${NOW} AND (used_at IS NULL OR used_at <= ${NOW} - interval '1 minute')`,
    model,
  );
  const granted = await runSql<{ holder: string; runId: string | null }>(
    manager,
    `UPDATE model_permits SET state = 'granted', expires_at = ${inMs('$5')} WHERE id IN (
       SELECT id FROM model_permits p WHERE ${OF_MODEL} AND state = 'waiting'
         AND (run_id IS NULL OR EXISTS (SELECT FROM runs WHERE id = p.run_id AND ended_at IS NULL))
       ORDER BY id LIMIT (
         SELECT greatest(0, least(
           $3::int - count(*) FILTER (WHERE expires_at > ${NOW}),
           $4::int - count(*) FILTER (WHERE used_at IS NULL OR used_at > ${NOW} - interval '1 minute')))
         FROM model_permits WHERE ${OF_MODEL} AND state IN ('granted', 'used')))
     RETURNING holder, run_id AS "runId"`,
    [...model, limits?.concurrency, limits?.requestsPerMinute, LEASE_MS],
  );
  const posted: Posted[] = [];
  for (const { holder, runId } of granted)
    if (runId && holder !== waiter.holder)
      posted.push(await post(manager, { kind: 'wake', runId, key: holder }));
  return posted;
}

function inLine(
  platform: Platform,
  waiter: Waiter,
  model: ModelDefinition,
  change: (manager: EntityManager) => Promise<Posted[]>,
): Promise<void> {
  return transactAndPost(platform, async (manager) => {
    await takeLock(manager, `model:${waiter.workspaceId}/${model.name}`);
    return change(manager);
  });
}

/** When it is worth looking again, by the waiter's place in line. */
async function waitOf(
  manager: EntityManager,
  waiter: Waiter,
  { name, limits = {} }: ModelDefinition,
  id: string,
): Promise<number> {
  const { concurrency = 1, requestsPerMinute: rate = Infinity } = limits;
  const [{ ahead = 0, agesMs = [] } = {}] = await runSql<{ ahead: number; agesMs: number[] }>(
    manager,
    `SELECT (SELECT count(*)::int FROM model_permits p WHERE ${OF_MODEL} AND state = 'waiting' AND id < $3
         AND (run_id IS NULL OR EXISTS (SELECT FROM runs WHERE id = p.run_id AND ended_at IS NULL))) AS ahead,
       ARRAY(SELECT (extract(epoch FROM ${NOW} - coalesce(used_at, ${NOW})) * 1000)::float8 FROM model_permits
         WHERE ${OF_MODEL} AND state IN ('granted', 'used') AND coalesce(used_at, ${NOW}) > ${NOW} - interval '1 minute'
         ORDER BY used_at) AS "agesMs"`,
    [waiter.workspaceId, name, id],
  );
  const untilRoomMs = MINUTE_MS * (1 + Math.floor(ahead / rate)) - (agesMs[ahead % rate] ?? 0);
  const untilLookMs = LOOK_MS.run * (1 + Math.floor(ahead / concurrency));
  if (!waiter.runId) return LOOK_MS.other;
  return Math.ceil(Math.min(agesMs.length >= rate ? untilRoomMs : untilLookMs, LOOK_MS.longest));
}

/** Bookkeeping that fails must not cost a reply. The permit then runs out by itself. */
function warnOf({ log }: Platform, { name }: ModelDefinition): (error: unknown) => void {
  return (error) => log.warn(`A permit for ${name} will run out: ${messageOf(error)}`);
}

function holding(platform: Platform, waiter: Waiter, model: ModelDefinition, id: string): Permit {
  const warn = warnOf(platform, model);
  const renew = `UPDATE model_permits SET expires_at = ${inMs('$2')} WHERE id = $1 AND expires_at > ${NOW}`;
  const renewals = setInterval(
    () => void runSql(platform.db.manager, renew, [id, LEASE_MS]).catch(warn),
    LEASE_MS / 4,
  );
  return {
    release(wasSent) {
      clearInterval(renewals);
      return inLine(platform, waiter, model, async (manager) => {
        const sql = `UPDATE model_permits SET expires_at = '-infinity', used_at = CASE WHEN $2 THEN used_at END WHERE id = $1`;
        await runSql(manager, sql, [id, wasSent]);
        return admit(manager, waiter, model);
      }).catch(warn);
    },
  };
}

/** A permit for one call, or else how long to wait before asking again. The waiter then has a place in line. */
export async function takePermit(
  platform: Platform,
  waiter: Waiter,
  model: ModelDefinition,
): Promise<Permit | number> {
  let taken: string | undefined;
  let waitMs = 0;
  await inLine(platform, waiter, model, async (manager) => {
    const { id } = await oneRow<{ id: string }>(
      manager,
      `INSERT INTO model_permits (workspace_id, model, holder, run_id, state, expires_at) VALUES ($1, $2, $3, $4, 'waiting', ${inMs('$5')})
       ON CONFLICT (holder, workspace_id, model) WHERE state <> 'used' DO UPDATE SET expires_at = excluded.expires_at RETURNING id`,
      [
        waiter.workspaceId,
        model.name,
        waiter.holder,
        waiter.runId,
        waiter.runId ? LOOK_MS.longest + PLACE_MS : LEASE_MS,
      ],
    );
    const posted = await admit(manager, waiter, model);
    const use = `UPDATE model_permits SET state = 'used', used_at = ${NOW}, expires_at = ${inMs('$2')} WHERE id = $1 AND state = 'granted' RETURNING id`;
    taken = (await runSql<{ id: string }>(manager, use, [id, LEASE_MS]))[0]?.id;
    if (!taken) waitMs = await waitOf(manager, waiter, model, id);
    return posted;
  });
  return taken ? holding(platform, waiter, model, taken) : waitMs;
}

/** For a waiter that no longer needs the model. */
export function leaveLine(platform: Platform, waiter: Waiter, model: ModelDefinition): Promise<void> {
  return inLine(platform, waiter, model, async (manager) => {
    const sql = `DELETE FROM model_permits WHERE ${OF_MODEL} AND holder = $3 AND state <> 'used'`;
    await runSql(manager, sql, [waiter.workspaceId, model.name, waiter.holder]);
    return admit(manager, waiter, model);
  }).catch(warnOf(platform, model));
}
