import { writeTable } from '@forge/clients';
import { firstLine, ForgeError, LIMITS, type RunFilter, spellLabels } from '@forge/domain';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { queryFiltered } from '../runs/filter';
import { type RunHead, visibleRun } from '../runs/find';
import { LAST_STEP } from '../runs/indexing';
import { FAILURE_STATE, type Recovery, retriedBy } from '../runs/recovery';

const RUNS_A_READ = 500;
const LABEL_COLUMNS = 50;
const MESSAGE_CHARS = 2000;

type Row = Pick<
  RunHead,
  | 'id'
  | 'version'
  | 'status'
  | 'trigger'
  | 'labels'
  | 'error'
  | 'retryOf'
  | 'parentId'
  | 'createdAt'
  | 'endedAt'
> &
  Recovery & { name: string; actor: string; stepId: string | null; costUsd: string | null };
type Columns = Record<string, (run: Row) => string | null | undefined>;

const COLUMNS: Columns = {
  id: (run) => run.id,
  name: (run) => run.name,
  version: (run) => String(run.version),
  status: (run) => run.status,
  failure: (run) => run.failureState,
  trigger: (run) => run.trigger,
  actor: (run) => run.actor,
  createdAt: (run) => run.createdAt.toISOString(),
  endedAt: (run) => run.endedAt?.toISOString(),
  seconds: ({ createdAt, endedAt }) =>
    endedAt && String(Math.max(0, endedAt.getTime() - createdAt.getTime()) / 1000),
  costUsd: (run) => run.costUsd,
  errorCode: (run) => run.error?.code,
  step: (run) => run.stepId,
  error: (run) => run.error && firstLine(run.error.message, MESSAGE_CHARS),
  parentId: (run) => run.parentId,
  retryOf: (run) => run.retryOf,
  retriedBy: (run) => run.retriedBy,
};

function readRows({ db, actor }: Context, ids: string[]): Promise<Row[]> {
  return runSql(
    db.manager,
    `SELECT r.id, r.version, r.status, r.trigger, r.labels, r.error, r.retry_of AS "retryOf", r.parent_id AS "parentId",
       r.created_at AS "createdAt", r.ended_at AS "endedAt", CASE WHEN NOT r.cost_unknown THEN trim_scale(r.cost_usd) END AS "costUsd",
       (SELECT name FROM definitions WHERE id = r.definition_id), (SELECT name FROM users WHERE id = r.actor_id) AS actor,
       CASE WHEN r.error IS NOT NULL THEN ${LAST_STEP} END AS "stepId",
       ${FAILURE_STATE} AS "failureState", ${retriedBy(actor)} AS "retriedBy"
     FROM runs r WHERE r.id = ANY($1) AND ${visibleRun('r', actor)} ORDER BY r.created_at DESC, r.id DESC`,
    [ids],
  );
}

/** A column for each of the labels that are used most, and one for all the others. */
async function labelColumns({ db }: Context, ids: string[]): Promise<Columns> {
  const used = await runSql<{ name: string }>(
    db.manager,
    `SELECT split_part(label, '=', 1) AS name FROM run_labels WHERE run_id = ANY($1)
     GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ${LABEL_COLUMNS + 1}`,
    [ids],
  );
  const names = used.slice(0, LABEL_COLUMNS).map(({ name }) => name);
  const columns: Columns = {};
  for (const name of names)
    columns[`label.${name}`] = ({ labels }) => (labels && Object.hasOwn(labels, name) ? labels[name] : null);
  if (used.length > LABEL_COLUMNS)
    columns.otherLabels = ({ labels }) =>
      spellLabels(labels)
        .filter((label) => !names.some((name) => label.startsWith(`${name}=`)))
        .join('\n');
  return columns;
}

/** The runs that match as it begins, newest first, in pieces of CSV. Whatever is refused is refused before the first. */
export async function exportRuns(ctx: Context, filter: RunFilter): Promise<AsyncGenerator<string>> {
  const found = await (
    await queryFiltered(ctx, filter)
  )
    .select('r.id', 'id')
    .orderBy('r.created_at', 'DESC')
    .addOrderBy('r.id', 'DESC')
    .limit(LIMITS.exportedRuns + 1)
    .getRawMany<{ id: string }>();
  if (found.length > LIMITS.exportedRuns) {
    throw new ForgeError(
      'TOO_LARGE',
      `More than ${LIMITS.exportedRuns.toLocaleString('en')} runs match, which is the most that one file holds. Export a shorter time.`,
    );
  }
  const ids = found.map(({ id }) => id);
  const columns: Columns = {
    ...COLUMNS,
    ...(await labelColumns(ctx, ids)),
    url: ({ id }) => `${ctx.settings.publicUrl}/runs/${id}`,
  };

  async function* pieces(): AsyncGenerator<string> {
    yield writeTable([Object.keys(columns)]);
    for (let from = 0; from < ids.length; from += RUNS_A_READ) {
      const runs = await readRows(ctx, ids.slice(from, from + RUNS_A_READ));
      const rows = runs.map((run) => Object.values(columns).map((cell) => cell(run) ?? ''));
      yield writeTable(rows, { continues: true });
    }
  }
  return pieces();
}
