import { type ApprovalStatus, cutText, type Json, LIMITS, toText } from '@forge/domain';
import type { EndedRun } from '../journal/handlers';
import type { RunTransaction } from '../journal/transaction';
import { raiseNotice } from '../notices/raise';
import { asJson } from '../platform/sql';
import { topics } from '../platform/topics';

/** What a runtime asked to do and went on without, because the time to allow it ran out. */
async function findLapsedPermissions(tx: RunTransaction, runId: string): Promise<string[]> {
  const asked = await tx.query<{ summary: string; status: ApprovalStatus }>(
    `SELECT summary, status FROM approvals WHERE kind = 'permission' AND run_id IN (
       SELECT $1::uuid UNION ALL SELECT id FROM runs WHERE root_id = $1 AND parent_id IS NOT NULL)
     ORDER BY created_at`,
    [runId],
  );
  // It may have asked again, and the last answer counts.
  const answers = new Map(asked.map(({ summary, status }) => [summary, status]));
  return [...answers].flatMap(([summary, status]) => (status === 'expired' ? summary : []));
}

function withLapses(text: string, lapsed: string[]): string {
  if (lapsed.length === 0) return text;
  // Indented, so that Markdown shows a command as it is.
  const listed = lapsed.join('\n').replace(/^/gm, '    ');
  return `The time to allow this ran out, so it was not done:\n\n${listed}\n\n${text}`;
}

/** In the transaction that ends the run, which happens once. Unfinished work goes back to `todo`. */
export async function postSummary(
  tx: RunTransaction,
  { id: runId, issueId, status, error }: EndedRun,
): Promise<void> {
  if (!issueId) return;
  const [run] = error
    ? []
    : await tx.query<{ output: Json }>('SELECT output FROM runs WHERE id = $1', [runId]);
  const lapsed = await findLapsedPermissions(tx, runId);
  const text = cutText(
    withLapses(error?.message ?? toText(run?.output ?? ''), lapsed),
    LIMITS.issueTextChars,
  );
  const isDone = status === 'succeeded' && lapsed.length === 0;
  await tx.query(
    `UPDATE issues SET revision = revision + 1, updated_at = $4,
       status = CASE WHEN run_id = $2 AND status IN ('todo', 'inProgress') THEN $3 ELSE status END
     WHERE id = $1`,
    [issueId, runId, isDone ? 'done' : 'todo', tx.now],
  );
  await tx.query(
    `INSERT INTO issue_entries (issue_id, kind, author_id, agent_id, text, value, run_id)
     SELECT $1, 'summary', h.user_id, r.definition_id, $3, $4, r.id
     FROM runs r LEFT JOIN handoffs h ON h.run_id = r.id WHERE r.id = $2`,
    [issueId, runId, asJson(text), status],
  );
  const { workspaceId } = tx.tree;
  tx.topics.add(topics.issues(workspaceId));
  if (isDone || status === 'cancelled') return;
  const detail = cutText(text, LIMITS.notificationChars);
  tx.posted.push(await raiseNotice(tx.manager, { workspaceId, event: 'unfinished', runId, issueId, detail }));
}
