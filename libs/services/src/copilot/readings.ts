import type { StoredDefinition } from '../definitions/entities';
import { queryRows } from '../journal/rows';
import type { Context } from '../platform/platform';

// Which version of each thing Forge has seen in a conversation, so that it cannot propose over an edit unawares.

export async function noteReading(
  { db, actor }: Context,
  { id, latestVersion }: StoredDefinition,
): Promise<void> {
  if (!actor.copilot?.conversationId) return;
  await db.query(
    'UPDATE conversations SET read_versions = read_versions || jsonb_build_object($2::text, $3::int) WHERE id = $1',
    [actor.copilot.conversationId, id, latestVersion],
  );
}

export async function hasChangedSinceRead({ db, actor }: Context, row: StoredDefinition): Promise<boolean> {
  const sql = 'SELECT FROM conversations WHERE id = $1 AND (read_versions ->> $2::text)::int <> $3';
  const parameters = [actor.copilot?.conversationId, row.id, row.latestVersion];
  return (await queryRows(db.manager, sql, parameters)).length > 0;
}
