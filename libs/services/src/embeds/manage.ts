import { ForgeError } from '@forge/domain';
import type { Settings } from '@forge/host';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import { changeWorkspace } from '../access/workspace-lock';
import { recordAudit } from '../audit/record';
import { Conversation } from '../conversations/entities';
import type { StoredDefinition } from '../definitions/entities';
import { findDefinition, subjectOf } from '../definitions/find';
import { stopRun } from '../journal/endings';
import { inRunTree } from '../journal/in-run-tree';
import { notFound } from '../platform/input';
import { afterCommit } from '../platform/joined';
import { type Page, type PageRequest, paginate } from '../platform/paging';
import type { Context, Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import { visibleRun } from '../runs/find';
import { newEmbedKey } from './apply';
import { type Embed, lockEmbed, pinEmbed, readEmbed, TODAY } from './embed';

const USAGE_DAYS = 30;

interface EmbedDay {
  /** In UTC, as YYYY-MM-DD. */
  day: string;
  messages: number;
  costUsd: number | null;
}

/** For one that the actor has been found to see. */
export function findEmbed({ db }: Context, id: string): Promise<Embed | undefined> {
  return readEmbed(db.manager, 'id', id);
}

export function snippetOf({ publicUrl }: Settings, { key }: Embed): string {
  return `<script src="${publicUrl}/embed/${key}/loader.js" async></script>`;
}

/** Why it turns every visitor away, if it does and is not revoked. */
export async function problemOfEmbed(ctx: Context, embed: Embed): Promise<string | null> {
  const pinned = embed.revokedAt ? undefined : await pinEmbed(ctx, embed);
  return typeof pinned === 'string' ? pinned : null;
}

function changeEmbed(
  ctx: Context,
  name: string,
  change: (manager: EntityManager, embed: Embed, row: StoredDefinition) => Promise<void>,
): Promise<StoredDefinition> {
  requireRole(ctx.actor, 'builder');
  return changeWorkspace(ctx, async (manager) => {
    const row = await findDefinition(ctx, 'embed', name, manager);
    const embed = await lockEmbed(manager, row.id);
    if (!embed) throw notFound('embed');
    await change(manager, embed, row);
    return row;
  });
}

/** The snippet with the old key stops working at once. */
export async function regenerateEmbedKey(ctx: Context, name: string): Promise<StoredDefinition> {
  return changeEmbed(ctx, name, async (manager, { id, revokedAt }, row) => {
    if (revokedAt)
      throw new ForgeError('CONFLICT', `${name} is revoked, and cannot be changed. Create another.`);
    await runSql(manager, 'UPDATE embeds SET key = $2 WHERE id = $1', [id, newEmbedKey()]);
    await recordAudit(manager, ctx.actor, { action: 'embed.keyRegenerated', subject: subjectOf(row) });
  });
}

/** Final. The replies that are under way stop too. Revoking again changes nothing. */
export async function revokeEmbed(ctx: Context, name: string): Promise<StoredDefinition> {
  const revoked = await changeEmbed(ctx, name, async (manager, { id, revokedAt }, row) => {
    if (revokedAt) return;
    await runSql(manager, 'UPDATE embeds SET revoked_at = now() WHERE id = $1', [id]);
    await recordAudit(manager, ctx.actor, { action: 'embed.revoked', subject: subjectOf(row) });
  });
  await afterCommit(ctx, (platform) => stopReplies(platform, revoked));
  return revoked;
}

async function stopReplies(platform: Platform, revoked: StoredDefinition): Promise<void> {
  const sql =
    'SELECT id FROM runs WHERE workspace_id = $1 AND ended_at IS NULL AND embed_id = $2 AND parent_id IS NULL';
  const { workspaceId } = revoked;
  for (const { id } of await runSql<{ id: string }>(platform.db.manager, sql, [workspaceId, revoked.id])) {
    await inRunTree(platform, { rootId: id, workspaceId }, async (tx) => {
      const error = { code: 'cancelled', message: 'Its embed was revoked.' } as const;
      await stopRun(tx, id, { status: 'cancelled', error });
    });
  }
}

/** Today first, and then the days of the last month that had a message. */
export async function getEmbedUsage(ctx: Context, name: string): Promise<EmbedDay[]> {
  const { id } = await findDefinition(ctx, 'embed', name);
  return runSql<EmbedDay>(
    ctx.db.manager,
    `SELECT to_char(${TODAY} - back, 'YYYY-MM-DD') AS day, coalesce(messages, 0) AS messages,
       CASE WHEN cost_unknown THEN NULL ELSE coalesce(cost_usd, 0)::float8 END AS "costUsd"
     FROM generate_series(0, ${USAGE_DAYS - 1}) back
     LEFT JOIN embed_days e ON e.embed_id = $1 AND e.day = ${TODAY} - back LEFT JOIN shared_caps b ON b.id = e.shared_cap_id
     WHERE back = 0 OR messages > 0 ORDER BY back`,
    [id],
  );
}

/** Newest first. Their messages are their runs. */
export async function listEmbedConversations(
  ctx: Context,
  request: PageRequest & { name: string },
): Promise<Page<Conversation>> {
  const { id } = await findDefinition(ctx, 'embed', request.name);
  const query = ctx.db
    .createQueryBuilder(Conversation, 'c')
    .where({ embedId: id })
    .andWhere(`EXISTS (SELECT FROM runs r WHERE r.conversation_id = c.id AND ${visibleRun('r', ctx.actor)})`);
  return paginate(query, request);
}
