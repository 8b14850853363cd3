import { LIMITS } from '@forge/domain';
import { WorkflowNotFoundError } from '@temporalio/client';
import pLimit from 'p-limit';
import { tryRepair } from '../journal/sweep';
import { findWorkflow } from '../journal/workflows';
import { askNamespaceId, readNamespaces, setRebuilding } from '../platform/namespaces';
import { type Message, send } from '../platform/outbox';
import type { Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import { sweepJobs } from './jobs';

const AT_ONCE = 8;
const A_BATCH = 100;

/** A message for each workflow and schedule that Temporal should have, the most pressing first. Jobs have their own sweep. */
const EXPECTED = `
  SELECT kind, id AS "runId" FROM (
    SELECT 'resume' AS kind, id, CASE status WHEN 'running' THEN 1 ELSE 3 END AS rank, created_at AS at
    FROM runs WHERE ended_at IS NULL AND (parent_id IS NULL OR trigger = 'cleanup')
    UNION ALL SELECT 'schedule', t.id, 2, t.due_at FROM triggers t JOIN definitions d USING (id) WHERE d.kind IN ('schedule', 'mailbox')
    UNION ALL SELECT 'generate', id, 1, created_at FROM generations WHERE ended_at IS NULL
    UNION ALL SELECT 'notify', id, 2, created_at FROM notices WHERE message IS NULL AND created_at > now() - interval '2 days'
    -- A send that has its notice's id is a step's, and is for its run to make.
    UNION ALL SELECT 'notify', notice_id, 2, min(created_at) FROM notice_sends
    WHERE status IN ('pending', 'sending') AND id <> notice_id GROUP BY notice_id
    UNION ALL SELECT 'stopTurn', t.id, 2, t.created_at FROM runtime_turns t JOIN run_calls c USING (run_id, visit, item, number)
    WHERE t.detached AND t.handle IS NOT NULL AND c.status = 'abandoned'
      AND c.ended_at > now() - interval '${LIMITS.runtimeStopMs} milliseconds') expected
  ORDER BY rank, at`;

/** For the sweep. Once Temporal's data has been lost, this makes it all again from Postgres. */
export async function rebuildTemporal(platform: Platform): Promise<void> {
  const { db, log } = platform;
  const namespace = (await readNamespaces(db.manager)).find(({ inUse, rebuilding }) => inUse && rebuilding);
  if (!namespace) return;
  const answers = async (): Promise<boolean> =>
    (await askNamespaceId(platform).catch(() => undefined)) === namespace.id;
  if (!(await answers())) return;

  const messages = await runSql<Message>(db.manager, EXPECTED);
  for (let from = 0; from < messages.length; from += A_BATCH) {
    const sent = await pLimit(AT_ONCE).map(messages.slice(from, from + A_BATCH), (message) =>
      tryRepair(platform, message.runId, () => send(platform, message)),
    );
    // The next sweep begins again. What fails while Temporal answers is left to the ordinary repairs.
    if (sent.includes(false) && !(await answers())) return;
  }
  await sweepJobs(platform);
  await setRebuilding(db.manager, namespace.id, false);
  const runs = messages.filter(({ kind }) => kind === 'resume').length;
  log.warn({ runs }, "Temporal's workflows and schedules have been made again from Postgres");
}

/**
 * For a namespace that this database has used before. Its workflows are behind the database if Forge has been elsewhere
 * since, and ahead of it after a restore, so none of them may take another step.
 */
export async function endStaleWorkflows(platform: Platform, startedBefore: Date): Promise<void> {
  const open = await runSql<{ id: string }>(
    platform.db.manager,
    'SELECT id FROM runs WHERE ended_at IS NULL',
  );
  await pLimit(AT_ONCE).map(open, async ({ id }) => {
    const workflow = await findWorkflow(platform, id);
    if (!workflow?.isOpen || workflow.startedAt > startedBefore) return;
    await platform.temporal.workflow
      .getHandle(id, workflow.executionId)
      .terminate('It is out of date, and its run goes on from Postgres.')
      .catch((error: unknown) => {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      });
  });
}
