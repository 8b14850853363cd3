import type { StoredDefinition } from '../definitions/entities';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';

// Which version of each thing Forge has seen in a conversation, so that it cannot propose over an edit unawares.

async function noteVersion({ db, actor }: Context, key: string, version: number | null): Promise<void> {
  if (!actor.copilot?.conversationId) return;
  await runSql(
    db.manager,
    'UPDATE conversations SET read_versions = read_versions || jsonb_build_object($2::text, $3::int) WHERE id = $1',
    [actor.copilot.conversationId, key, version],
  );
}

/** Undefined outside a conversation. */
async function readVersions({ db, actor }: Context): Promise<Record<string, number> | undefined> {
  const sql = 'SELECT read_versions AS versions FROM conversations WHERE id = $1';
  const [read] = await runSql<{ versions: Record<string, number> }>(db.manager, sql, [
    actor.copilot?.conversationId,
  ]);
  return read?.versions;
}

export function noteReading(ctx: Context, { id, latestVersion }: StoredDefinition): Promise<void> {
  return noteVersion(ctx, id, latestVersion);
}

/** Those of them that it has read, at another version than their latest. */
export async function changedSinceRead(ctx: Context, rows: StoredDefinition[]): Promise<StoredDefinition[]> {
  const read = await readVersions(ctx);
  return rows.filter(({ id, latestVersion }) => (read?.[id] ?? latestVersion) !== latestVersion);
}

export function noteDraftReading(ctx: Context, { id, draftVersion }: StoredDefinition): Promise<void> {
  return noteVersion(ctx, `${id}/draft`, draftVersion);
}

/** Whether it has a draft that Forge has not seen as it is now. */
export async function hasUnreadDraft(ctx: Context, { id, draftVersion }: StoredDefinition): Promise<boolean> {
  const read = await readVersions(ctx);
  return draftVersion !== null && read !== undefined && read[`${id}/draft`] !== draftVersion;
}
