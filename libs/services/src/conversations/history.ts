import {
  type CallResult,
  type Failure,
  type FileValue,
  isCapFailure,
  isCopilotRun,
  type Json,
  LIMITS,
  type RunStatus,
  WHOLE_STEP,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Call } from '../journal/entities';
import { findRunActor } from '../journal/acting';
import type { RunFacts } from '../journal/plan';
import { runSql } from '../platform/sql';
import { readCutReply } from '../runs/cut-reply';
import { visibleRun } from '../runs/find';

const MESSAGES = 100;
/** A result that takes more than this in the database is not carried into later messages. */
const RESULT_BYTES = 64 * 1024;

/** A `Date` has lost the microseconds of the time that it was read from. */
const AS_OF = `coalesce($3::timestamptz + interval '1 millisecond', 'infinity')`;

export type PastCall = Pick<Call, 'runId' | 'key' | 'kind' | 'status' | 'error' | 'request'> & {
  result: CallResult | null;
};

export interface Exchange {
  id: string;
  status: RunStatus;
  input: Json;
  files: FileValue[] | null;
  output: Json;
  createdAt: Date;
  error: Failure | null;
  /** What there is of a reply that was cut. */
  cutReply?: string;
  /** A provider or a spend cap refused its call. An outage is no refusal. */
  wasRefused?: boolean;
  /** In a conversation with Forge: the agent or workflow that it was with instead. */
  aside: string | null;
}

interface History {
  /** Oldest first. */
  exchanges: Exchange[];
  /** There were older ones. */
  cut: boolean;
}

/** The messages before this run's, less any that a retry replaced. With `asOf`, as they stood then. */
export async function readHistory(manager: EntityManager, run: RunFacts, asOf?: Date): Promise<History> {
  const reader = isCopilotRun(run) && (await findRunActor(manager, run));
  const within = reader
    ? `conversation_id IN (SELECT id FROM conversations WHERE $1 IN (id, thread_id)) AND ${visibleRun('r', reader)}`
    : 'conversation_id = $1';
  const rows = await runSql<Exchange & { total: number }>(
    manager,
    `SELECT id, status, input, files, output, error, created_at AS "createdAt", total,
       (SELECT name FROM definitions WHERE id = definition_id AND conversation_id <> $1) AS aside FROM (
       SELECT id, status, input, files, output, error, created_at, definition_id, conversation_id, count(*) OVER ()::int AS total, row_number() OVER newer AS n,
         sum(pg_column_size(input) + coalesce(pg_column_size(output), 0)) OVER newer AS bytes
       FROM runs r WHERE ${within} AND id <> $2 AND ended_at IS NOT NULL AND created_at <= ${AS_OF} AND NOT EXISTS (
         SELECT FROM runs retry WHERE retry.conversation_id = r.conversation_id AND retry.retry_of = r.id
           AND retry.created_at <= ${AS_OF})
       WINDOW newer AS (ORDER BY created_at DESC)) recent
     WHERE n <= ${MESSAGES} AND (n = 1 OR bytes <= ${LIMITS.valueBytes / 4}) ORDER BY created_at`,
    [run.conversationId, run.id, asOf],
  );
  for (const row of rows) {
    row.cutReply = await readCutReply(manager, row);
    row.wasRefused = await wasRefused(manager, row);
  }
  return { exchanges: rows, cut: rows.length < (rows[0]?.total ?? 0) };
}

async function wasRefused(manager: EntityManager, { id, error }: Exchange): Promise<boolean> {
  if (error?.code !== 'model_error') return isCapFailure(error);
  const failed = await runSql<Pick<Call, 'error'>>(
    manager,
    `SELECT c.error FROM runs r JOIN run_calls c ON c.run_id = r.id WHERE r.root_id = $1 AND c.kind = 'model' AND c.status = 'failed'`,
    [id],
  );
  return failed.some((call) => call.error?.refused);
}

/** The model turns and tool calls of earlier replies by an agent that has no steps. */
export function readPastCalls(manager: EntityManager, runIds: string[]): Promise<PastCall[]> {
  return runSql<PastCall>(
    manager,
    `SELECT run_id AS "runId", key, kind, status, error, CASE kind WHEN 'model' THEN '{"type":"model"}' ELSE request END AS request,
       CASE WHEN kind = 'model' OR pg_column_size(result) <= ${RESULT_BYTES} THEN result END AS result
     FROM run_calls WHERE run_id = ANY($1) AND visit = 1 AND item = ${WHOLE_STEP} ORDER BY number`,
    [runIds],
  );
}
