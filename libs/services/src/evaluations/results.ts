import { writeTable } from '@forge/clients';
import {
  CASE_CHANGES,
  type CaseChange,
  type CaseStatus,
  isJudged,
  nameOfScorer,
  toText,
} from '@forge/domain';
import { In, MoreThan } from 'typeorm';
import { type Page, type PageRequest, pageSizeOf } from '../platform/paging';
import type { Context } from '../platform/platform';
import { findRows } from '../platform/rows';
import { runSql } from '../platform/sql';
import { readNumberCursor } from '../runs/trace';
import { EvaluationCase } from './entities';
import { getEvaluationRun } from './find';

interface CasePair {
  change: CaseChange;
  before: EvaluationCase | undefined;
  after: EvaluationCase | undefined;
}

interface Comparison extends Page<CasePair> {
  counts: { change: CaseChange; count: number }[];
}

/** In order. A cursor is a case's number. */
export async function listCases(
  ctx: Context,
  request: PageRequest & { id: string; status?: CaseStatus | null },
): Promise<Page<EvaluationCase>> {
  const { id } = await getEvaluationRun(ctx, request.id);
  const size = pageSizeOf(request);
  const rows = await ctx.db
    .createQueryBuilder(EvaluationCase, 'c')
    .where({
      evaluationRunId: id,
      number: MoreThan(readNumberCursor(request.after)),
      ...(request.status && { status: request.status }),
    })
    .orderBy('c.number')
    .limit(size + 1)
    .getMany();
  const nodes = rows.slice(0, size);
  return { nodes, endCursor: nodes.at(-1)?.number.toString() ?? null, hasNextPage: rows.length > size };
}

/** Case by case, the regressions first. A case is the same in both if its input and its variables are. */
export async function compareEvaluations(
  ctx: Context,
  request: PageRequest & { baseId: string; id: string },
): Promise<Comparison> {
  const { manager } = ctx.db;
  const [base, other] = [
    await getEvaluationRun(ctx, request.baseId),
    await getEvaluationRun(ctx, request.id),
  ];
  const side = (parameter: string): string =>
    `(SELECT number, key, status, status IN ('passed', 'failed') AND NOT capped AS scored
      FROM evaluation_cases WHERE evaluation_run_id = ${parameter})`;
  const all = await runSql<{ change: CaseChange; before: number | null; after: number | null }>(
    manager,
    `SELECT * FROM (
       SELECT b.number AS before, a.number AS after, CASE
         WHEN b.key IS NULL THEN 'added' WHEN a.key IS NULL THEN 'removed'
         WHEN NOT (b.scored AND a.scored) THEN 'unscored'
         WHEN (b.status, a.status) = ('passed', 'failed') THEN 'regressed'
         WHEN (b.status, a.status) = ('failed', 'passed') THEN 'fixed' ELSE 'same' END AS change
       FROM ${side('$1')} b FULL JOIN ${side('$2')} a USING (key)) pairs
     ORDER BY array_position($3::text[], change), after, before`,
    [base.id, other.id, CASE_CHANGES],
  );
  const from = Math.max(readNumberCursor(request.after), 0);
  const page = all.slice(from, from + pageSizeOf(request));
  const read = async (
    evaluationRunId: string,
    which: 'before' | 'after',
  ): Promise<Map<number | null, EvaluationCase>> => {
    const cases = await findRows(manager, EvaluationCase, {
      evaluationRunId,
      number: In(page.flatMap((pair) => pair[which] ?? [])),
    });
    return new Map(cases.map((each) => [each.number, each]));
  };
  const [befores, afters] = [await read(base.id, 'before'), await read(other.id, 'after')];
  return {
    nodes: page.map(({ change, before, after }) => ({
      change,
      before: befores.get(before),
      after: afters.get(after),
    })),
    endCursor: String(from + page.length),
    hasNextPage: from + page.length < all.length,
    counts: CASE_CHANGES.map((change) => ({
      change,
      count: all.filter((pair) => pair.change === change).length,
    })),
  };
}

/** As CSV, a case to a row. */
export async function exportResults(ctx: Context, wanted: string): Promise<string> {
  const { id, settings } = await getEvaluationRun(ctx, wanted);
  const cases = await findRows(ctx.db.manager, EvaluationCase, { evaluationRunId: id }, ['number']);
  const scorers = settings.scorers.flatMap((scorer) => {
    const name = nameOfScorer(scorer);
    return [isJudged(scorer.type) ? `${name} (model-labelled)` : name, `${name} reason`];
  });
  const rows = cases.map(({ number, status, given, output, error, scores, runId }) => [
    String(number),
    status,
    toText(given.input),
    toText(given.vars ?? ''),
    toText(given.expected ?? ''),
    output ?? '',
    error ?? '',
    ...settings.scorers.flatMap((scorer) => {
      const score = scores.find((each) => each.scorer === nameOfScorer(scorer));
      return [score ? (score.passed ? 'pass' : 'fail') : '', score?.reason ?? ''];
    }),
    runId ? `${ctx.settings.publicUrl}/runs/${runId}` : '',
  ]);
  return writeTable([
    ['case', 'status', 'input', 'vars', 'expected', 'output', 'error', ...scorers, 'run'],
    ...rows,
  ]);
}
