import type { JobName } from '@forge/domain';
import { tryRepair } from '../journal/sweep';
import { queueOutdatedDocuments } from '../knowledge/ingestion';
import { send } from '../platform/outbox';
import type { Platform } from '../platform/platform';
import { runSql } from '../platform/sql';

/** Starts again each job that has work left and no workflow. To one that is running, this is an idle wake-up. */
export async function sweepJobs(platform: Platform): Promise<void> {
  await queueOutdatedDocuments(platform);
  const open = await runSql<{ kind: JobName; runId: string }>(
    platform.db.manager,
    `SELECT 'ingest' AS kind, collection_id AS "runId" FROM documents WHERE status IN ('queued', 'reading', 'embedding')
     UNION SELECT 'evaluate', id FROM evaluation_runs WHERE ended_at IS NULL
     UNION SELECT 'bulk', id FROM bulk_operations WHERE ended_at IS NULL AND status <> 'ready'
     UNION SELECT 'replay', id FROM replays WHERE ended_at IS NULL
     UNION SELECT 'generateGoldenSet', id FROM golden_generations WHERE ended_at IS NULL
     UNION SELECT 'updateSlack', approval_id FROM slack_messages WHERE changes_shown < changes`,
    [],
  );
  for (const job of open) await tryRepair(platform, job.runId, () => send(platform, job));
}
