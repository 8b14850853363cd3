import {
  type Failure,
  type Json,
  type Preview,
  type RunStatus,
  WHOLE_STEP,
  type WorkRef,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { preparedOn } from '../platform/prepared';
import { asJson, runSql } from '../platform/sql';
import type { RunTransaction } from './transaction';
import type { VisitKey } from './visits';

export interface Item {
  value: Json;
  status: RunStatus;
  input?: Preview;
  output?: Json;
  error?: Failure | null;
  /** Its output comes from the run that this one retries. */
  reused?: boolean;
  /** The item that it is reused from, or whose block it takes up. */
  origin?: { runId: string; item: number };
}

export interface ItemState {
  item: number;
  status: RunStatus;
  error: Failure | null;
  outputBytes: number;
}

const ITEMS = `FROM run_visits WHERE run_id = $1 AND number = $2 AND item <> ${WHOLE_STEP}`;

export async function addItems(tx: RunTransaction, ref: WorkRef, items: Item[]): Promise<void> {
  const column = (pick: (item: Item) => unknown): (string | null)[] =>
    items.map((item) => asJson(pick(item)));
  await tx.query(
    `INSERT INTO run_visits (run_id, number, item, step_id, status, item_value, input, output, error, reused,
       origin_run_id, origin_item, ended_at)
     SELECT $1, $2, n - 1, $3, status, value::json, input::json, output::json, error::json, reused, origin_run_id, origin_item,
       CASE WHEN status <> 'queued' THEN $4::timestamptz END
     FROM unnest($5::text[], $6::text[], $7::text[], $8::text[], $9::text[], $10::boolean[], $11::uuid[], $12::int[])
       WITH ORDINALITY i(status, value, input, output, error, reused, origin_run_id, origin_item, n)`,
    [
      ref.runId,
      ref.visit,
      ref.stepId,
      tx.now,
      items.map((item) => item.status),
      column((item) => item.value),
      column((item) => item.input),
      column((item) => item.output),
      column((item) => item.error),
      items.map((item) => item.reused ?? false),
      items.map((item) => item.origin?.runId),
      items.map((item) => item.origin?.item),
    ],
  );
}

export function readItemStates(manager: EntityManager, runId: string, visit: number): Promise<ItemState[]> {
  return runSql(
    manager,
    `SELECT item, status, error, coalesce(octet_length(output::text), 0) AS "outputBytes" ${ITEMS} ORDER BY item`,
    [runId, visit],
  );
}

export function readItems(manager: EntityManager, runId: string, visit: number): Promise<Item[]> {
  return runSql(manager, `SELECT item_value AS value, status, output, error ${ITEMS} ORDER BY item`, [
    runId,
    visit,
  ]);
}

/** Undefined if the item has begun. */
export async function readItemInput(
  manager: EntityManager,
  { runId, visit, item }: WorkRef,
): Promise<Preview | undefined> {
  const [row] = await preparedOn(manager).query<{ input: Preview }>(
    `SELECT input FROM run_visits WHERE (run_id, number, item) = ($1, $2, $3) AND status = 'queued'`,
    [runId, visit, item],
  );
  return row?.input;
}

/** The first items that are yet to be done, as far as they fit in `maxBytes`, and always one. */
export async function readItemInputs(tx: RunTransaction, ref: WorkRef, maxBytes: number): Promise<Preview[]> {
  const rows = await tx.query<{ input: Preview }>(
    `SELECT input FROM (
       SELECT item, input, sum(octet_length(input::text)) OVER earlier - octet_length(input::text) AS bytes
       ${ITEMS} AND status = 'queued' WINDOW earlier AS (ORDER BY item)) sized
     WHERE bytes < $3 ORDER BY item`,
    [ref.runId, ref.visit, maxBytes],
  );
  return rows.map((row) => row.input);
}

export async function readItemValue(
  manager: EntityManager,
  { runId, visit, item }: VisitKey,
): Promise<Json | undefined> {
  const [row] = await runSql<{ value: Json }>(manager, `SELECT item_value AS value ${ITEMS} AND item = $3`, [
    runId,
    visit,
    item,
  ]);
  return row?.value;
}
