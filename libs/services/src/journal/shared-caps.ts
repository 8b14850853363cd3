import { randomUUID } from 'node:crypto';
import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';

/** What many runs and model calls spend together: those of an evaluation, say. */
export interface SharedCap {
  id: string;
  capUsd: number | null;
  /** Null when a part of it is unknown. */
  costUsd: number | null;
}

/** Takes a shared cap's id, a cost (null if unknown), and the reservation that the cost replaces. */
export const SETTLE_SHARED_CAP = `
  UPDATE shared_caps SET cost_usd = cost_usd + coalesce($2::numeric, 0), cost_unknown = cost_unknown OR $2 IS NULL,
    reserved_usd = CASE WHEN cap_usd IS NULL THEN 0 ELSE greatest(reserved_usd - coalesce($3::numeric, 0), 0) END
  WHERE id = $1`;

/** Returns its id. */
export async function openSharedCap(
  manager: EntityManager,
  workspaceId: string,
  capUsd: number | null,
): Promise<string> {
  const id = randomUUID();
  await runSql(manager, 'INSERT INTO shared_caps (id, workspace_id, cap_usd) VALUES ($1, $2, $3)', [
    id,
    workspaceId,
    capUsd,
  ]);
  return id;
}

/** For the caller to check who may see them. */
export function readSharedCaps(manager: EntityManager, ids: readonly string[]): Promise<SharedCap[]> {
  return runSql<SharedCap>(
    manager,
    `SELECT id, cap_usd::float8 AS "capUsd", CASE WHEN NOT cost_unknown THEN cost_usd::float8 END AS "costUsd"
     FROM shared_caps WHERE id = ANY($1)`,
    [ids],
  );
}

/**
 * Charges the worst case of a call that no run makes, before it is made, so that a crash can only leave too much
 * charged. `busy` has room for it unless the runs' calls under way cost their worst, and `spent` has none.
 */
export async function chargeSharedCap(
  manager: EntityManager,
  id: string,
  worstUsd: number | null,
): Promise<'charged' | 'busy' | 'spent'> {
  const charged = await runSql(
    manager,
    `UPDATE shared_caps SET cost_usd = cost_usd + coalesce($2::numeric, 0), cost_unknown = cost_unknown OR $2 IS NULL
     WHERE id = $1 AND (cap_usd IS NULL OR cost_usd + reserved_usd + round($2, 10) <= cap_usd) RETURNING id`,
    [id, worstUsd],
  );
  if (charged.length > 0) return 'charged';
  const sql = 'SELECT FROM shared_caps WHERE id = $1 AND cost_usd + round($2::numeric, 10) <= cap_usd';
  return (await runSql(manager, sql, [id, worstUsd])).length > 0 ? 'busy' : 'spent';
}

export async function refundSharedCap(manager: EntityManager, id: string, usd: number): Promise<void> {
  await runSql(manager, SETTLE_SHARED_CAP, [id, -usd, 0]);
}

/** For a shared cap whose models have no price, so that only their calls can be counted. */
export async function limitCalls(manager: EntityManager, id: string, calls: number): Promise<void> {
  await runSql(manager, 'UPDATE shared_caps SET calls_left = $2 WHERE id = $1', [id, calls]);
}

/** False if the shared cap counts its calls, and has none left. */
export async function takeCall(manager: EntityManager, id: string): Promise<boolean> {
  const sql = `UPDATE shared_caps SET calls_left = calls_left - 1 WHERE id = $1 AND calls_left IS DISTINCT FROM 0 RETURNING id`;
  return (await runSql(manager, sql, [id])).length > 0;
}
