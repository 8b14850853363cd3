import { ForgeError } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { asJson, runSql } from '../platform/sql';
import type { IssueChange, OpenRun } from './change';

// What claims and reports share. They come from outside Forge, and need neither Temporal nor a worker.

export const HANDOFF_WAKE_KEY = 'handoff';

interface Holder {
  userId: string;
  apiKeyId: string | null;
  progress: string | null;
}

/** Who claimed the run, or last reported on it. */
export async function readHolder(manager: EntityManager, runId: string): Promise<Holder | undefined> {
  const sql =
    'SELECT user_id AS "userId", api_key_id AS "apiKeyId", progress FROM handoffs WHERE run_id = $1';
  return (await runSql<Holder>(manager, sql, [runId]))[0];
}

export function requireAssignee({ ctx: { actor }, issue }: IssueChange, run: OpenRun): void {
  if (run.visible && (!actor.agent || actor.agent.id === issue.assigneeId)) return;
  throw new ForgeError('FORBIDDEN', 'This issue is assigned to another agent.');
}

export async function hear(
  { ctx: { actor }, manager }: IssueChange,
  runId: string,
  progress?: string,
): Promise<void> {
  await runSql(
    manager,
    `INSERT INTO handoffs AS h (run_id, user_id, api_key_id, progress, heard_at) VALUES ($1, $2, $3, $4, now())
     ON CONFLICT (run_id) DO UPDATE SET user_id = $2, api_key_id = $3, progress = coalesce($4, h.progress), heard_at = now()`,
    [runId, actor.userId, actor.apiKeyId, asJson(progress)],
  );
}
