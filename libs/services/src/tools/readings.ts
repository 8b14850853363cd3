import type { StoredDefinition } from '../definitions/entities';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';

// Which version of each thing Forge has seen in a conversation, so that it cannot propose over an edit unawares.

export async function noteReading(
  { db, actor }: Context,
  { id, latestVersion }: StoredDefinition,
): Promise<void> {
  if (!actor.copilot?.conversationId) return;
  await runSql(
    db.manager,
    'UPDATE conversations SET read_versions = read_versions || jsonb_build_object($2::text, $3::int) WHERE id = $1',
    [actor.copilot.conversationId, id, latestVersion],
  );
}

/** Those of them that it has read, at another version than their latest. */
export async function changedSinceRead(
  { db, actor }: Context,
  rows: StoredDefinition[],
): Promise<StoredDefinition[]> {
  const sql = 'SELECT read_versions AS versions FROM conversations WHERE id = $1';
  const [read] = await runSql<{ versions: Record<string, number> }>(db.manager, sql, [
    actor.copilot?.conversationId,
  ]);
  return rows.filter(({ id, latestVersion }) => (read?.versions[id] ?? latestVersion) !== latestVersion);
}
