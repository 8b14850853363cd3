import { dispatchPathOf, ForgeError, isHandoff, type Runnable } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';
import type { NewRun } from '../runs/compose';

type Dispatched = Pick<NewRun, 'issueId' | 'dispatchPath'>;

/** A retry of an issue's run works for that issue too. */
export function dispatchOfRetry({ issueId, dispatchPath }: Dispatched, definition: Runnable): Dispatched {
  if (!issueId) return { issueId, dispatchPath };
  const path = dispatchPathOf(definition);
  if (!isHandoff(path) && !isHandoff(dispatchPath)) return { issueId, dispatchPath: path };
  throw new ForgeError(
    'BAD_INPUT',
    `${definition.name} works on issues outside Forge, so there is no step to retry. Assign the issue again.`,
  );
}

/** Makes the retry the issue's run, unless the issue has moved on to another assignment. */
export async function takeUpIssue(manager: EntityManager, source: NewRun, retry: NewRun): Promise<void> {
  const taken = await runSql(
    manager,
    `UPDATE issues SET run_id = $3, status = 'inProgress', revision = revision + 1, updated_at = now()
     WHERE id = $1 AND run_id IN (
       SELECT $2::uuid UNION ALL SELECT id FROM runs WHERE first_try_id = $2 AND retry_of IS NOT NULL)
     RETURNING id`,
    [source.issueId, source.firstTryId, retry.id],
  );
  if (taken.length === 0) {
    throw new ForgeError('CONFLICT', "This run's issue has been reassigned since, so it cannot be retried.");
  }
}
