import {
  cutText,
  type Failure,
  LIMITS,
  listsNested,
  pathOfRuns,
  patternOfFailure,
  type RunFilter,
  timeRangeOf,
  withFixedTimes,
} from '@forge/domain';
import { isRealRun } from '../journal/real-runs';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { queryFiltered } from '../runs/filter';
import { indexNewRuns } from '../runs/indexing';
import { FAILURE_STATE } from '../runs/recovery';

const MINUTE_MS = 60_000;
const BUCKET_MINUTES = [1, 5, 15, 30, 60, 180, 360, 720, 1440, 7 * 1440, 30 * 1440, 365 * 1440];
const MOST_BUCKETS = 32;
const MESSAGE_CHARS = 2000;

/** The failed runs of one agent or workflow that ended at one step for one cause. */
export interface FailureGroup {
  key: string;
  name: string;
  title: string | null;
  stepId: string | null;
  cause: string;
  code: Failure['code'];
  /** The message with `#` for each id and number. */
  pattern: string;
  /** That of the latest run. */
  message: string;
  lastRunId: string;
  count: number;
  openCount: number;
  firstAt: Date;
  lastAt: Date;
  /** How many started in each bucket. */
  counts: number[];
  /** Lists just these runs. */
  filter: RunFilter;
  url: string;
}

export interface FailureReport {
  /** Those with the most open failures first. */
  groups: FailureGroup[];
  groupCount: number;
  /** Where the first bucket starts. */
  since: Date;
  bucketMs: number;
}

type Row = Pick<
  FailureGroup,
  'name' | 'title' | 'stepId' | 'cause' | 'lastRunId' | 'count' | 'openCount' | 'firstAt' | 'lastAt'
> & {
  definitionId: string;
  isDeleted: boolean;
  error: Failure;
  groupCount: number;
  /** How many started in each minute since 1970 in which any did. */
  minutes: [minute: number, count: number][];
};

const groupsOf = (failures: string): string => `
  WITH failures AS MATERIALIZED (${failures}), minutes AS (
    SELECT definition_id, step_id, cause, floor(date_part('epoch', at) / 60) AS minute, count(*) AS count,
      count(*) FILTER (WHERE state = 'open') AS open, min(at) AS first, max(at) AS last, (array_agg(id ORDER BY at DESC))[1] AS id
    FROM failures GROUP BY 1, 2, 3, 4
  ), groups AS (
    SELECT definition_id AS "definitionId", step_id AS "stepId", cause, sum(count)::int AS count, sum(open)::int AS "openCount",
      min(first) AS "firstAt", max(last) AS "lastAt", (array_agg(id ORDER BY last DESC))[1] AS "lastRunId",
      array_agg(ARRAY[minute, count]) AS minutes, count(*) OVER ()::int AS "groupCount"
    FROM minutes GROUP BY 1, 2, 3 ORDER BY "openCount" DESC, "lastAt" DESC LIMIT ${LIMITS.failureGroups})
  SELECT groups.*, d.name, d.title, d.deleted_at IS NOT NULL AND d.id <> d.workspace_id AS "isDeleted", last.error
  FROM groups JOIN definitions d ON d.id = "definitionId" JOIN runs last ON last.id = "lastRunId"
  ORDER BY "openCount" DESC, "lastAt" DESC`;

/** Round lengths of time that cover the range. */
function bucketsOf(since: number, until: number): { start: number; bucketMs: number; length: number } {
  const fitting = BUCKET_MINUTES.find((minutes) => minutes * MINUTE_MS * MOST_BUCKETS >= until - since);
  const bucketMs = (fitting ?? Math.ceil((until - since) / MOST_BUCKETS / MINUTE_MS)) * MINUTE_MS;
  const start = Math.floor(since / bucketMs) * bucketMs;
  return { start, bucketMs, length: Math.floor((until - start) / bucketMs) + 1 };
}

/**
 * A run under another is counted only where the filter lists such runs, so that one failure is not counted at
 * every level. Rehearsals and drafts are never counted.
 */
export async function groupFailures(ctx: Context, given: RunFilter): Promise<FailureReport> {
  const filter = withFixedTimes(given);
  await indexNewRuns(ctx);
  const [failures, parameters] = (await queryFiltered(ctx, filter))
    .andWhere(`r.status = 'failed' AND ${isRealRun('r')}`)
    .innerJoin(
      '(SELECT run_id, step_id, cause FROM run_index WHERE error_code IS NOT NULL AND workspace_id = :workspace)',
      'x',
      'x.run_id = r.id',
    )
    .select('r.id', 'id')
    .addSelect('r.definition_id', 'definition_id')
    .addSelect('r.created_at', 'at')
    .addSelect('x.step_id', 'step_id')
    .addSelect('x.cause', 'cause')
    .addSelect(FAILURE_STATE, 'state')
    .getQueryAndParameters();
  const rows = await runSql<Row>(ctx.db.manager, groupsOf(failures), parameters);

  const range = timeRangeOf(filter);
  const until = Math.max(
    Math.min(range.until?.getTime() ?? Infinity, Date.now()),
    ...rows.map(({ lastAt }) => lastAt.getTime()),
  );
  const since =
    range.since?.getTime() ??
    Math.min(until - 30 * MINUTE_MS, ...rows.map(({ firstAt }) => firstAt.getTime()));
  const { start, bucketMs, length } = bucketsOf(Math.min(since, until), until);

  const groups = rows.map(({ definitionId, isDeleted, error, minutes, ...row }): FailureGroup => {
    const counts = Array.from({ length }, () => 0);
    for (const [minute, count] of minutes) {
      const bucket = Math.floor((minute * MINUTE_MS - start) / bucketMs);
      counts[bucket] = (counts[bucket] ?? 0) + count;
    }
    const own: RunFilter = {
      ...filter,
      of: isDeleted ? definitionId : row.name,
      step: row.stepId,
      cause: row.cause,
      status: ['failed'],
      topLevel: !listsNested(filter) || undefined,
    };
    return {
      ...row,
      key: [definitionId, row.stepId, row.cause].join('/'),
      code: error.code,
      pattern: patternOfFailure(error.message),
      message: cutText(error.message, MESSAGE_CHARS),
      counts,
      filter: own,
      url: ctx.settings.publicUrl + pathOfRuns(own),
    };
  });
  return { groups, groupCount: rows[0]?.groupCount ?? 0, since: new Date(start), bucketMs };
}
