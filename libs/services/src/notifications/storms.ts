import { hash } from 'node:crypto';
import { type Failure, LIMITS, parseJson, pathOfRuns } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { Run } from '../journal/entities';
import { Notice, type NoticeMessage } from '../notices/entities';
import { raiseNotice } from '../notices/raise';
import { type Posted, transactAndPost } from '../platform/outbox';
import type { Platform } from '../platform/platform';
import { findRows, updateRows } from '../platform/rows';
import { asJson, oneRow, runSql } from '../platform/sql';
import { causeOf, LAST_STEP } from '../runs/indexing';

// People hear of the first of a row of equal failures at once. The rest are counted in one row of `failure_storms`,
// which every worker shares, and the sweep turns that count into a summary.

type FailedRun = Run & { error: Failure };

interface Summary {
  /** The storm's, which the notice of each of its failures has as its `detail`. */
  key: string;
  count: number;
  /** When the earliest run of the storm was created. */
  since: string;
}

const ago = (ms: number): string => `now() - interval '${ms} milliseconds'`;
const IS_OVER = `storm.untold = 0 AND storm.failed_at < ${ago(LIMITS.stormMs)}`;
/** The first summary comes as soon as the failures pause. Later ones are rarer, as people know by then. */
const IS_DUE = `untold > 0 AND CASE summaries
  WHEN 0 THEN failed_at < ${ago(LIMITS.stormPauseMs)} OR told_at < ${ago(LIMITS.stormMs)}
  ELSE failed_at < ${ago(LIMITS.stormMs)} OR told_at < ${ago(LIMITS.stormSummaryMs)} END`;

async function lastStepOf(manager: EntityManager, { id }: Run): Promise<string | null> {
  const [run] = await runSql<{ step: string | null }>(
    manager,
    `SELECT ${LAST_STEP} AS step FROM runs r WHERE r.id = $1`,
    [id],
  );
  return run?.step ?? null;
}

/** Counts it for a summary, if these `hearers` have lately been told of an equal failure. Otherwise a storm begins with it. */
export async function joinsStorm(
  manager: EntityManager,
  notice: Notice,
  run: FailedRun,
  hearers: string[],
): Promise<boolean> {
  const { id, workspaceId, definitionId, rootDefinitionId, privateTo, createdAt } = run;
  const what = [
    definitionId,
    rootDefinitionId,
    privateTo,
    await lastStepOf(manager, run),
    causeOf(run.error),
  ];
  const key = hash('sha256', JSON.stringify([what, [...new Set(hearers)].sort()]));
  await runSql(manager, `DELETE FROM failure_storms storm WHERE key = $1 AND ${IS_OVER}`, [key]);
  const { untold } = await oneRow<{ untold: number }>(
    manager,
    `INSERT INTO failure_storms AS storm (key, workspace_id, last_run_id, since) VALUES ($1, $2, $3, $4)
     ON CONFLICT (key) DO UPDATE SET untold = storm.untold + 1, last_run_id = $3, since = least(storm.since, $4), failed_at = now()
     RETURNING untold`,
    [key, workspaceId, id, createdAt],
  );
  await updateRows(manager, Notice, { id: notice.id }, { detail: key });
  return untold > 0;
}

/** For the sweep. A count is cleared in the transaction that raises its summary, so each failure is told of once. */
export function summarizeStorms(platform: Platform): Promise<void> {
  return transactAndPost(platform, async (manager) => {
    await runSql(
      manager,
      `DELETE FROM failure_storms WHERE key IN (SELECT key FROM failure_storms storm WHERE ${IS_OVER} FOR UPDATE SKIP LOCKED)`,
    );
    const due = await runSql<Summary & { workspaceId: string; runId: string }>(
      manager,
      `UPDATE failure_storms storm SET untold = 0, summaries = summaries + 1, told_at = now()
       FROM (SELECT key, untold FROM failure_storms WHERE ${IS_DUE} FOR UPDATE SKIP LOCKED) due WHERE storm.key = due.key
       RETURNING workspace_id AS "workspaceId", last_run_id AS "runId", storm.key, due.untold AS count, since`,
    );
    const posted: Posted[] = [];
    for (const { workspaceId, runId, ...summary } of due)
      posted.push(
        await raiseNotice(manager, {
          workspaceId,
          event: 'failedAgain',
          runId,
          detail: JSON.stringify(summary),
        }),
      );
    return posted;
  });
}

/** For a summary whose run has been deleted: the storm's latest failure that is left, which the summary is then about. */
export async function moveToSurvivor(manager: EntityManager, notice: Notice): Promise<Run | undefined> {
  const { key, since } = parseJson(notice.detail ?? '') as unknown as Summary;
  const [left] = await runSql<{ id: string }>(
    manager,
    `SELECT r.id FROM notices n JOIN runs r ON r.id = n.run_id
     WHERE n.workspace_id = $1 AND n.event = 'failed' AND n.created_at >= $2 AND n.detail::text = $3
     ORDER BY n.created_at DESC LIMIT 1`,
    [notice.workspaceId, since, asJson(key)],
  );
  if (!left) return undefined;
  await updateRows(manager, Notice, { id: notice.id }, { runId: left.id });
  notice.runId = left.id;
  return (await findRows(manager, Run, left))[0];
}

/** From the message of the latest failure, and the `detail` of the summary's notice. */
export async function summaryOf(
  manager: EntityManager,
  run: FailedRun,
  name: string,
  latest: NoticeMessage,
  detail: string,
): Promise<NoticeMessage> {
  const { count, since } = parseJson(detail) as unknown as Summary;
  const step = await lastStepOf(manager, run);
  return {
    title: `${latest.title} ${count.toLocaleString('en')} more ${count === 1 ? 'time' : 'times'}`,
    text: `The cause is the same as before${step ? `, at the step ${step}` : ''}. The latest said:\n\n${latest.text}`,
    path: pathOfRuns({ of: name, step, cause: causeOf(run.error), since, nested: run.part !== null }),
  };
}
