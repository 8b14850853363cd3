import {
  arrangeRecord,
  type DecisionRow,
  formatLimit,
  ForgeError,
  LIMITS,
  type PinnedSet,
  type RecordRows,
  type RunRecord,
  type RunRow,
} from '@forge/domain';
import type { EntityManager, EntityTarget, ObjectLiteral } from 'typeorm';
import { oneRow, runSql } from '../platform/sql';
import { Table } from '../platform/table';
import { Call, Run, Visit } from './entities';
import { openPins } from './plan';

/** SQL: the ids of the run `id`, of the runs under it, and of the earlier tries of all those. */
export function runsOfRecord(id: string): string {
  return `(WITH RECURSIVE reach AS (
    SELECT id, retry_of FROM runs WHERE id = ${id}
    UNION SELECT next.* FROM reach, LATERAL (
      SELECT id, retry_of FROM runs WHERE parent_id = reach.id
      UNION ALL SELECT id, retry_of FROM runs WHERE id = reach.retry_of) next)
    SELECT id FROM reach)`;
}

const bytesOf = (table: string, key: string, columns: string[]): string =>
  `(SELECT coalesce(sum(500 + ${columns.map((column) => `coalesce(octet_length(${column}::text), 0)`).join(' + ')}), 0)
    FROM ${table} WHERE ${key} = ANY(ids))`;

/** Throws if the record is too large to hold. `bytes` is about what it takes. */
export async function measureRecord(
  manager: EntityManager,
  runId: string,
): Promise<{ ids: string[]; bytes: number }> {
  const measured = await oneRow<{ ids: string[]; bytes: number }>(
    manager,
    `SELECT ids, (${bytesOf('runs', 'id', ['input', 'output', 'pins'])}
       + ${bytesOf('run_visits', 'run_id', ['item_value', 'input', 'output', 'memory'])}
       + ${bytesOf('run_calls', 'run_id', ['request', 'result'])})::float8 AS bytes
     FROM (SELECT ARRAY${runsOfRecord('$1')} AS ids OFFSET 0) record`,
    [runId],
  );
  if (measured.ids.length === 0) throw new ForgeError('GONE', 'The run has been deleted.');
  if (measured.bytes <= LIMITS.replayRecordBytes) return measured;
  throw new ForgeError(
    'TOO_LARGE',
    `The run stored more than ${formatLimit(LIMITS.replayRecordBytes)}, which is the most that a replay takes.`,
  );
}

async function readRows(manager: EntityManager, ids: string[]): Promise<RecordRows> {
  async function read<T extends ObjectLiteral>(entity: EntityTarget<T>, from: string): Promise<T[]> {
    const table = new Table(manager, entity);
    const sql = `SELECT ${table.selection(['log', 'lateResults', 'prelude', 'context', 'vars'])} FROM ${from}`;
    return (await runSql<T>(manager, sql, [ids])).map((row) => table.hydrate(row));
  }
  const runs: RunRow[] = [];
  const opened = new Map<string, PinnedSet>();
  for (const run of await read(Run, 'runs WHERE id = ANY($1) ORDER BY created_at')) {
    const pinned = opened.get(run.rootId) ?? (await openPins(manager, run.pins));
    opened.set(run.rootId, pinned);
    runs.push({ ...run, pinned });
  }
  return {
    runs,
    visits: await read(Visit, 'run_visits WHERE run_id = ANY($1) ORDER BY number, item'),
    calls: await read(Call, 'run_calls WHERE run_id = ANY($1) ORDER BY number'),
    decisions: await runSql<DecisionRow>(
      manager,
      `SELECT a.run_id AS "runId", a.visit, a.item, a.status, u.name AS by, a.comment, a.form_values AS values
       FROM approvals a LEFT JOIN users u ON u.id = a.decided_by WHERE a.run_id = ANY($1) AND a.kind = 'step'`,
      [ids],
    ),
    undos: await runSql<RecordRows['undos'][number]>(
      manager,
      `SELECT cleanup_id AS "cleanupId", visit, json_build_object('runId', of_run_id, 'visit', of_visit, 'item', of_item) AS of
       FROM run_undos WHERE cleanup_id = ANY($1)`,
      [ids],
    ),
  };
}

/** With no check of access. */
export async function readRecord(
  manager: EntityManager,
  runId: string,
  arrangement: Parameters<typeof arrangeRecord>[2],
): Promise<{ record: RunRecord; bytes: number }> {
  const { ids, bytes } = await measureRecord(manager, runId);
  return { record: arrangeRecord(await readRows(manager, ids), runId, arrangement), bytes };
}
