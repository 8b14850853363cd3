import type { Json } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { asJson, runSql } from '../platform/sql';
import type { RunTransaction } from './transaction';
import { AT_KEY, keyOf, type VisitKey } from './visits';

// What a code step leaves on its visit before the visit ends.

export function storeLog(tx: RunTransaction, key: VisitKey, log: string): void {
  tx.send(`UPDATE run_visits SET log = $4 WHERE ${AT_KEY}`, [...keyOf(key), log ? asJson(log) : null]);
}

export function storeOutput(tx: RunTransaction, key: VisitKey, output: Json): void {
  tx.send(`UPDATE run_visits SET output = $4 WHERE ${AT_KEY}`, [...keyOf(key), JSON.stringify(output)]);
}

export async function readOwnOutput(manager: EntityManager, key: VisitKey): Promise<Json | undefined> {
  const sql = `SELECT output FROM run_visits WHERE ${AT_KEY} AND output IS NOT NULL`;
  const [row] = await runSql<{ output: Json }>(manager, sql, keyOf(key));
  return row?.output;
}
