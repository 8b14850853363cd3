import { cutText, type Json, LIMITS, toText } from '@forge/domain';
import type { EndedRun } from '../journal/handlers';
import type { RunTransaction } from '../journal/transaction';
import { asJson } from '../platform/sql';
import { topics } from '../platform/topics';

/** In the transaction that ends the run, which happens once. Unfinished work goes back to `todo`. */
export async function postSummary(
  tx: RunTransaction,
  { id: runId, issueId, status, error }: EndedRun,
): Promise<void> {
  if (!issueId) return;
  const [run] = error
    ? []
    : await tx.query<{ output: Json }>('SELECT output FROM runs WHERE id = $1', [runId]);
  const text = cutText(error?.message ?? toText(run?.output ?? ''), LIMITS.issueTextChars);
  await tx.query(
    `UPDATE issues SET revision = revision + 1, updated_at = $4,
       status = CASE WHEN run_id = $2 AND status IN ('todo', 'inProgress') THEN $3 ELSE status END
     WHERE id = $1`,
    [issueId, runId, status === 'succeeded' ? 'done' : 'todo', tx.now],
  );
  await tx.query(
    `INSERT INTO issue_entries (issue_id, kind, author_id, agent_id, text, value, run_id)
     SELECT $1, 'summary', h.user_id, r.definition_id, $3, $4, r.id
     FROM runs r LEFT JOIN handoffs h ON h.run_id = r.id WHERE r.id = $2`,
    [issueId, runId, asJson(text), status],
  );
  tx.topics.add(topics.issues(tx.tree.workspaceId));
}
