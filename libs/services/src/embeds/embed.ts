import {
  type EmbedDefinition,
  ForgeError,
  limitsOfEmbed,
  type PinnedSet,
  resolveVariables,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import { declaredVariables } from '../runs/compose';
import { requireCouldStart } from '../runs/may-start';
import { whyUncappable } from '../runs/pinning';
import { actorOf, type Owned, TARGET_AND_OWNER, whyOwnerCannotRun } from '../triggers/trigger';
import { pinTarget } from '../triggers/trigger-run';

/** An embed as it stands: its latest version, and the state that is no part of any version. */
export interface Embed extends Owned {
  /** Its definition's. */
  id: string;
  kind: 'embed';
  name: string;
  document: EmbedDefinition;
  /** It stands in the snippet, so it is no secret. */
  key: string;
  revokedAt: Date | null;
}

/** SQL for the day that limits count by. */
export const TODAY = `(now() AT TIME ZONE 'UTC')::date`;

/** It checks nobody's access. */
export async function readEmbed(
  manager: EntityManager,
  by: 'id' | 'key',
  value: string,
): Promise<Embed | undefined> {
  const [embed] = await runSql<Embed>(
    manager,
    `SELECT t.id, d.workspace_id AS "workspaceId", d.kind, d.name, v.document, t.key, t.owner_role AS "ownerRole",
       t.revoked_at AS "revokedAt", ${TARGET_AND_OWNER}
     FROM embeds t JOIN definitions d ON d.id = t.id AND d.deleted_at IS NULL
     JOIN definition_versions v ON (v.definition_id, v.version) = (d.id, d.latest_version) WHERE t.${by} = $1`,
    [value],
  );
  return embed;
}

/** Each change to an embed, and each message that it admits, is made under this lock. */
export async function lockEmbed(manager: EntityManager, id: string): Promise<Embed | undefined> {
  await runSql(manager, 'SELECT FROM embeds WHERE id = $1 FOR NO KEY UPDATE', [id]);
  return readEmbed(manager, 'id', id);
}

/** What its next run would use. A string says why there can be none, in words that are not for a visitor. */
export async function pinEmbed(platform: Platform, embed: Embed): Promise<PinnedSet | string> {
  try {
    const pinned =
      whyOwnerCannotRun(embed) ?? (await pinTarget({ ...platform, actor: actorOf(embed) }, embed));
    if (typeof pinned === 'string') return pinned;
    await requireCouldStart(platform.db.manager, actorOf(embed), embed.target.id, pinned.pins);
    const target = pinned.byId(embed.target.id);
    resolveVariables(target.variables, declaredVariables(target, embed.document.vars ?? {}));
    const why =
      limitsOfEmbed(embed.document).spendUsdPerDay === null ? undefined : whyUncappable(pinned, target);
    return why ? `Its spend limit cannot be enforced on ${target.name}: ${why}` : pinned;
  } catch (error) {
    if (error instanceof ForgeError) return error.message;
    throw error;
  }
}
