import { ForgeError, type RunStatus, WHOLE_STEP } from '@forge/domain';
import { Call, Visit } from '../journal/entities';
import { type Page, type PageRequest, pageSizeOf } from '../platform/paging';
import type { Context } from '../platform/platform';
import {
  CALL_AT_PLACE,
  fromPlaces,
  type Place,
  queryPlaces,
  selectColumns,
  VISIT_AT_PLACE,
  WITH_PARTS,
} from './columns';

// What a run did, read for many runs, visits or calls at once. Each result is in the order of its places.

const VISIT_CONTENT = ['itemValue', 'input', 'output', 'log', 'answer'] as const;
const CALL_CONTENT = ['request', 'result', 'lateResults'] as const;
export type VisitRecord = Omit<Visit, (typeof VISIT_CONTENT)[number]>;
export type CallRecord = Omit<Call, (typeof CALL_CONTENT)[number]>;

interface Spend {
  /** Null when a part of it is unknown. */
  costUsd: number | null;
  inputTokens: number;
  outputTokens: number;
}

/** The cursor of anything that is numbered within a run is its number. */
export function readNumberCursor(after: string | null | undefined): number {
  if (after === null || after === undefined) return -1;
  if (/^\d{1,9}$/.test(after)) return Number(after);
  throw new ForgeError('BAD_INPUT', 'That is not a cursor: pass the one that you were last given.', {
    field: 'after',
  });
}

async function numberedPages<T>(
  ctx: Context,
  places: readonly Place[],
  request: PageRequest,
  {
    select,
    from,
    column,
    numberOf,
  }: { select: string; from: string; column: string; numberOf: (row: T) => number },
): Promise<Page<T>[]> {
  const size = pageSizeOf(request);
  const found = await queryPlaces<T>(
    ctx,
    places,
    `SELECT p.n, page.* FROM ${fromPlaces(ctx)},
       LATERAL (SELECT ${select} FROM ${from} AND ${column} > $5 ORDER BY ${column} LIMIT $6) page`,
    [readNumberCursor(request.after), size + 1],
  );
  return found.map((rows) => {
    const nodes = rows.sort((a, b) => numberOf(a) - numberOf(b)).slice(0, size);
    const last = nodes.at(-1);
    return { nodes, endCursor: last ? String(numberOf(last)) : null, hasNextPage: rows.length > size };
  });
}

export function listVisits(
  ctx: Context,
  runs: readonly Place[],
  request: PageRequest,
): Promise<Page<VisitRecord>[]> {
  return numberedPages(ctx, runs, request, {
    select: selectColumns(ctx, Visit, 'v', VISIT_CONTENT),
    from: `run_visits v WHERE v.run_id = p.run_id AND v.item = ${WHOLE_STEP}`,
    column: 'v.number',
    numberOf: (visit) => visit.number,
  });
}

export interface StepSummary {
  stepId: string;
  /** Of its latest visit. Where a block runs it for many items: of one that is under way, or else of one that went wrong. */
  status: RunStatus;
  visitCount: number;
}

/** The steps that each run has reached, those in its blocks and branches too, in the order that it first did. */
export function summarizeSteps(ctx: Context, runs: readonly Place[]): Promise<StepSummary[][]> {
  const sql = `
    SELECT p.n, step."stepId", step.status, step."visitCount" FROM ${fromPlaces(ctx)}, LATERAL (
      SELECT v.step_id AS "stepId", sum(seen.count)::int AS "visitCount", min(seen.first) AS first,
        min(part.created_at) AS since,
        (array_agg(v.status ORDER BY v.ended_at IS NULL DESC, v.status NOT IN ('succeeded', 'skipped') DESC,
          v.status <> 'skipped' DESC))[1] AS status
      FROM runs part, LATERAL (
        SELECT min(number) AS first, max(number) AS last, count(*) FROM run_visits
        WHERE run_id = part.id AND item = ${WHOLE_STEP} GROUP BY step_id) seen, run_visits v
      WHERE part.id IN ${WITH_PARTS} AND (v.run_id, v.number, v.item) = (part.id, seen.last, ${WHOLE_STEP})
        AND (part.id = p.run_id OR NOT EXISTS (
          SELECT FROM runs again WHERE again.first_try_id = part.first_try_id AND again.retry_of = part.id AND again.owner_id = p.run_id))
      GROUP BY v.step_id) step
    ORDER BY step.since, step.first`;
  return queryPlaces(ctx, runs, sql);
}

export async function listVisitNumbers(
  ctx: Context,
  runs: readonly Place[],
  stepId: string,
): Promise<number[][]> {
  const sql = `
    SELECT p.n, array_agg(v.number ORDER BY v.number) AS numbers FROM ${fromPlaces(ctx)}
    JOIN run_visits v ON v.run_id = p.run_id AND v.item = ${WHOLE_STEP} AND v.step_id = $5 GROUP BY p.n`;
  const found = await queryPlaces<{ numbers: number[] }>(ctx, runs, sql, [stepId]);
  return found.map(([row]) => row?.numbers ?? []);
}

/** Of one step, in a run or in its blocks and branches, oldest first. */
export function listStepVisits(
  ctx: Context,
  runs: readonly Place[],
  stepId: string,
): Promise<{ runId: string; number: number }[][]> {
  const sql = `
    SELECT p.n, v.run_id AS "runId", v.number FROM ${fromPlaces(ctx)} JOIN runs part ON part.id IN ${WITH_PARTS}
    JOIN run_visits v ON v.run_id = part.id AND v.item = ${WHOLE_STEP} AND v.step_id = $5
    ORDER BY part.created_at, part.id, v.number`;
  return queryPlaces(ctx, runs, sql, [stepId]);
}

export function listItems(
  ctx: Context,
  visits: readonly Place[],
  request: PageRequest,
): Promise<Page<VisitRecord>[]> {
  return numberedPages(ctx, visits, request, {
    select: selectColumns(ctx, Visit, 'v', VISIT_CONTENT),
    from: `run_visits v WHERE (v.run_id, v.number, p.item) = (p.run_id, p.visit, ${WHOLE_STEP})`,
    column: 'v.item',
    numberOf: (visit) => visit.item,
  });
}

export function listCalls(
  ctx: Context,
  visits: readonly Place[],
  request: PageRequest,
): Promise<Page<CallRecord>[]> {
  return numberedPages(ctx, visits, request, {
    select: selectColumns(ctx, Call, 'c', CALL_CONTENT),
    from: 'run_calls c WHERE (c.run_id, c.visit, c.item) = (p.run_id, p.visit, p.item)',
    column: 'c.number',
    numberOf: (call) => call.number,
  });
}

export async function findVisits(
  ctx: Context,
  visits: readonly Place[],
): Promise<(VisitRecord | undefined)[]> {
  const sql = `SELECT p.n, ${selectColumns(ctx, Visit, 'v', VISIT_CONTENT)}
    FROM ${fromPlaces(ctx)} JOIN run_visits v ON ${VISIT_AT_PLACE}`;
  return (await queryPlaces<VisitRecord>(ctx, visits, sql)).map(([visit]) => visit);
}

/** With the visit's items, its judges and the runs that it started. */
export async function sumSpend(ctx: Context, visits: readonly Place[]): Promise<(Spend | undefined)[]> {
  const sql = `
    SELECT p.n,
      CASE WHEN bool_or(child.cost_unknown OR (c.kind IN ('model', 'runtime') AND c.ended_at IS NOT NULL AND c.cost_usd IS NULL))
        THEN NULL ELSE coalesce(sum(coalesce(child.cost_usd, c.cost_usd)), 0)::float8 END AS "costUsd",
      coalesce(sum(coalesce(child.input_tokens, c.input_tokens)), 0)::float8 AS "inputTokens",
      coalesce(sum(coalesce(child.output_tokens, c.output_tokens)), 0)::float8 AS "outputTokens"
    FROM ${fromPlaces(ctx)}
    LEFT JOIN run_calls c ON (c.run_id, c.visit) = (p.run_id, p.visit) AND p.item IN (c.item, ${WHOLE_STEP})
    LEFT JOIN runs child ON child.id = c.child_run_id
    GROUP BY p.n`;
  return (await queryPlaces<Spend>(ctx, visits, sql)).map(([spend]) => spend);
}

/** SQL for whether the call `c` reported no usage, and so was charged its worst case. */
export const CHARGED_AS_RESERVED = `c.kind = 'model' AND c.input_tokens IS NULL AND c.cost_usd > 0`;

/** Whether a model call of each run, or of one under it, was charged so. */
export async function hasReservedCost(ctx: Context, runs: readonly Place[]): Promise<boolean[]> {
  const sql = `
    SELECT p.n FROM ${fromPlaces(ctx)} WHERE EXISTS (
      SELECT FROM run_calls c WHERE ${CHARGED_AS_RESERVED} AND c.run_id IN (
        SELECT r.id UNION ALL
        SELECT id FROM runs WHERE root_id = r.root_id AND parent_id IS NOT NULL AND r.id = ANY(lineage)))`;
  return (await queryPlaces(ctx, runs, sql)).map((rows) => rows.length > 0);
}

export function countItems(
  ctx: Context,
  visits: readonly Place[],
): Promise<{ status: RunStatus; count: number }[][]> {
  const sql = `
    SELECT p.n, v.status, count(*)::int AS count FROM ${fromPlaces(ctx)}
    JOIN run_visits v ON (v.run_id, v.number) = (p.run_id, p.visit) AND p.item = ${WHOLE_STEP} AND v.item >= 0
    GROUP BY p.n, v.status ORDER BY v.status`;
  return queryPlaces(ctx, visits, sql);
}

/** What model calls under way had said, each by the event `asOf`. */
export async function readStreamedText(
  ctx: Context,
  calls: readonly (Place & { asOf: number })[],
): Promise<string[]> {
  // Matched as text: Postgres cannot look inside JSON that holds a NUL.
  const sql = `
    SELECT p.n, e.event FROM ${fromPlaces(ctx)} JOIN run_calls c ON ${CALL_AT_PLACE}
    JOIN run_events e ON e.run_id = p.run_id AND e.seq > c.after_seq AND e.seq <= ($5::int[])[p.n]
      AND starts_with(e.event::text, format('{"type":"text","visit":%s,"item":%s,"call":%s,', p.visit, p.item, p.call))
    ORDER BY e.seq`;
  const found = await queryPlaces<{ event: { text: string } }>(ctx, calls, sql, [
    calls.map(({ asOf }) => asOf),
  ]);
  return found.map((rows) => rows.map(({ event }) => event.text).join(''));
}

/** What each visit had to tell its reader, such as that it left the memory alone. */
export async function readNotices(ctx: Context, visits: readonly Place[]): Promise<string[][]> {
  const sql = `
    SELECT p.n, e.event FROM ${fromPlaces(ctx)} JOIN run_events e ON e.run_id = p.run_id
      AND starts_with(e.event::text, '{"type":"notice"')
      AND starts_with(e.event::text, format('{"type":"notice","visit":%s,"item":%s,', p.visit, p.item))
    ORDER BY e.seq`;
  const found = await queryPlaces<{ event: { message: string } }>(ctx, visits, sql);
  return found.map((rows) => rows.map(({ event }) => event.message));
}

export interface RunDescription {
  kind: 'agent' | 'workflow';
  name: string;
  title: string | null;
  visitCount: number;
  /** It succeeded though a step failed, by way of its `onError` or `onTimeout`. */
  tookErrorRoute: boolean;
}

export async function describeRuns(
  ctx: Context,
  runs: readonly Place[],
): Promise<(RunDescription | undefined)[]> {
  const sql = `
    SELECT p.n, d.kind, d.name, d.title,
      (SELECT coalesce(max(number), 0) FROM run_visits WHERE run_id = r.id) AS "visitCount",
      r.status = 'succeeded' AND EXISTS (
        SELECT FROM run_visits WHERE run_id IN ${WITH_PARTS} AND item = ${WHOLE_STEP} AND status = 'failed'
          AND next_step_id IS NOT NULL) AS "tookErrorRoute"
    FROM ${fromPlaces(ctx)} JOIN definitions d ON d.id = r.definition_id`;
  return (await queryPlaces<RunDescription>(ctx, runs, sql)).map(([description]) => description);
}
