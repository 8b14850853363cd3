import { hash } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import {
  type Failure,
  LIMITS,
  patternOfFailure,
  termsOfSearch,
  termsOfText,
  textOfJson,
  WHOLE_STEP,
} from '@forge/domain';
import type { DataSource } from 'typeorm';
import { takeLock } from '../platform/locks';
import type { Context, Platform } from '../platform/platform';
import { oneRow, runSql } from '../platform/sql';

// Triggers put a run in `runs_to_index` as it starts and as it ends. Working out its words is left to the sweep, or
// to a search that comes first, so that no run waits for it. An entry's `backlog` is above 0 if an upgrade queued it.

const BATCH = 250;
/** As stored, which may be compressed to a small part of the text. */
const BATCH_BYTES = 256 * 1024;
const LARGE_CHARS = 5000;
const ANY_BACKLOG = 2;
const SEARCH_WAIT_MS = 10_000;
const LONGEST_SWEEP_MS = 30_000;
/** It is all that it takes to send the event, and a model that searches is not to work it out. */
const EVENT_TOKEN = /(?<=\/hooks\/events\/[\w-]{36}\/[\w-]{1,100}\/)[\w-]+/g;

interface Unindexed {
  id: string;
  hasEnded: boolean;
  texts: (string | null)[];
  error: Failure | null;
  stepId: string | null;
}

/** The step at which the run `r` ended. */
export const LAST_STEP = `(SELECT step_id FROM run_visits WHERE run_id = r.id AND item = ${WHOLE_STEP} ORDER BY number DESC LIMIT 1)`;

const TEXTS = ['labels', 'vars', 'input', 'output'].map(
  (name) => `left(r.${name}::text, ${LIMITS.searchedChars})`,
);
const SIZE = ['vars', 'input', 'output'].map((name) => `coalesce(pg_column_size(r.${name}), 0)`).join(' + ');

// The lock keeps a run from being deleted meanwhile, and holds up none of its steps.
const NEXT_BATCH = `
  WITH next AS (
    SELECT run_id, has_ended, (SELECT ${SIZE} FROM runs r WHERE r.id = run_id) AS size FROM runs_to_index
    WHERE workspace_id = $1 AND backlog <= $2 ORDER BY backlog, place LIMIT ${BATCH}
  ), sized AS (SELECT *, sum(size) OVER (ROWS UNBOUNDED PRECEDING) - size AS before FROM next)
  SELECT r.id, has_ended AS "hasEnded", ARRAY[${TEXTS.join()}] AS texts, r.error,
    CASE WHEN r.error IS NOT NULL THEN ${LAST_STEP} END AS "stepId"
  FROM sized JOIN runs r ON r.id = run_id WHERE before < ${BATCH_BYTES} FOR KEY SHARE OF r SKIP LOCKED`;

const STORE_BATCH = `
  WITH done AS (
    DELETE FROM runs_to_index WHERE (run_id, has_ended) IN (SELECT * FROM unnest($2::uuid[], $3::boolean[]))
  )
  INSERT INTO run_index (run_id, workspace_id, created_at, error_code, step_id, cause, terms)
  SELECT id, r.workspace_id, r.created_at, code, "stepId", cause, string_to_array(terms, ' ')
  FROM json_to_recordset($1) AS found(id uuid, code text, "stepId" text, cause text, terms text) JOIN runs r USING (id)
  ON CONFLICT (run_id) DO UPDATE SET error_code = excluded.error_code, step_id = excluded.step_id,
    cause = excluded.cause, terms = excluded.terms`;

/** The same for failures whose messages differ only in ids and numbers. */
export function causeOf({ code, message }: Failure): string {
  return hash('sha256', `${code} ${patternOfFailure(message)}`).slice(0, 16);
}

function entryOf({ id, texts, error, stepId }: Unindexed): object {
  const written = [
    ...texts.map((json) => textOfJson(json ?? '')),
    error?.message.slice(0, LIMITS.searchedChars),
  ];
  // The console shows a run by the last 8 characters of its id, which are found only together.
  const terms = [
    ...termsOfText(written.join('\n').replace(EVENT_TOKEN, '')),
    ...termsOfSearch(id.slice(-8)),
  ].join(' ');
  return { id, stepId, terms, code: error?.code, cause: error && causeOf(error) };
}

/** Returns how many entries it did. One process at a time indexes a workspace, so an old reading never replaces a new one. */
function indexBatch(db: DataSource, workspaceId: string, backlog: number): Promise<number> {
  return db.transaction(async (manager) => {
    await takeLock(manager, `run-index:${workspaceId}`);
    const batch = await runSql<Unindexed>(manager, NEXT_BATCH, [workspaceId, backlog]);
    if (batch.length === 0) return 0;
    const entries: object[] = [];
    // A short run is queued twice.
    for (const run of new Map(batch.map((each) => [each.id, each])).values()) {
      entries.push(entryOf(run));
      // A large one takes a while, and the process has heartbeats to send.
      if (run.texts.some((text) => (text?.length ?? 0) > LARGE_CHARS)) await setImmediate();
    }
    await runSql(manager, STORE_BATCH, [
      JSON.stringify(entries),
      batch.map(({ id }) => id),
      batch.map(({ hasEnded }) => hasEnded),
    ]);
    return batch.length;
  });
}

/** Before a search, so that it finds a run that has only just started or ended. */
export async function indexNewRuns({ db, actor: { workspaceId } }: Context): Promise<void> {
  const sql = 'SELECT count(*)::int AS count FROM runs_to_index WHERE workspace_id = $1 AND backlog = 0';
  const { count } = await oneRow<{ count: number }>(db.manager, sql, [workspaceId]);
  const deadline = Date.now() + SEARCH_WAIT_MS;
  // As many as were waiting, since a busy workspace always has more.
  for (let left = count; left > 0 && Date.now() < deadline;) {
    const done = await indexBatch(db, workspaceId, 0);
    left = done === 0 ? 0 : left - done;
  }
}

/** Takes up to a third of the time between sweeps, with the workspaces in turn. */
export async function sweepRunIndex({ db, settings }: Platform): Promise<void> {
  const deadline = Date.now() + Math.min(settings.sweepIntervalMs / 3, LONGEST_SWEEP_MS);
  const waiting = await runSql<{ id: string }>(
    db.manager,
    'SELECT id FROM workspaces w WHERE EXISTS (SELECT FROM runs_to_index WHERE workspace_id = w.id) ORDER BY random()',
  );
  for (const workspace of waiting) {
    if (Date.now() > deadline) return;
    if ((await indexBatch(db, workspace.id, ANY_BACKLOG)) > 0) waiting.push(workspace);
  }
}

/** Whether some runs from before an upgrade are not yet found by their words or errors. */
export async function isIndexingOldRuns({ db, actor }: Context): Promise<boolean> {
  const sql = 'SELECT EXISTS (SELECT FROM runs_to_index WHERE workspace_id = $1 AND backlog > 0) AS found';
  return (await oneRow<{ found: boolean }>(db.manager, sql, [actor.workspaceId])).found;
}
