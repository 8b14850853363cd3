import { namespaceOf } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { recordAudit } from '../audit/record';
import { withoutNul } from '../platform/input';
import type { Actor } from '../platform/platform';
import { runSql } from '../platform/sql';
import type { Change, WriteMode } from './change';
import { type Members, sharingOf } from './checks';
import { StoredDefinition } from './entities';
import { subjectOf } from './find';
import { startersAfter } from './starters';

function rowOf(
  manager: EntityManager,
  actor: Actor,
  { row, item: { kind, name } }: Change,
): StoredDefinition {
  const { workspaceId, userId: authorId } = actor;
  const fresh = { workspaceId, kind, namespace: namespaceOf(kind), name, authorId, latestVersion: 0 };
  return row ?? manager.create(StoredDefinition, { ...fresh, trustedVersion: null, draftVersion: null });
}

/** What a row holds of its document, for lists and access checks. */
function copiedFrom(actor: Actor, change: Change, members: Members): Partial<StoredDefinition> {
  const { title, description } = change.definition;
  return {
    ...sharingOf(change.definition, members),
    starters: startersAfter(actor, change, members),
    title: title ? withoutNul(title) : null,
    description: description ? withoutNul(description) : null,
  };
}

async function insertVersion(
  manager: EntityManager,
  actor: Actor,
  id: string,
  change: Change,
): Promise<void> {
  const { item, definition, draftBase = null, origin } = change;
  await runSql(
    manager,
    `INSERT INTO definition_versions (definition_id, version, document, trusted, author_id, by_operator, draft, base_version, restores)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
    [
      ...[id, item.version, JSON.stringify(definition), item.trusted],
      ...[actor.userId, actor.isOperator && !actor.agent],
      ...[item.draft, draftBase, origin?.via === 'rollBack' ? origin.version : null],
    ],
  );
}

/** The draft keeps its number, so what was run and evaluated is what is live. Drafts saved on top of it stay up to date. */
async function promote(manager: EntityManager, id: string, { item }: Change): Promise<void> {
  await runSql(
    manager,
    `UPDATE definition_versions SET draft = version > $2, base_version = CASE WHEN version > $2 THEN $2 END,
       trusted = CASE WHEN version > $2 THEN trusted ELSE $4 END
     WHERE definition_id = $1 AND version >= $2 AND base_version = $3`,
    [id, item.version, item.baseVersion, item.trusted],
  );
}

/** Its drafts stay in its history, and none of them can be published. */
export async function closeDraft(manager: EntityManager, row: StoredDefinition): Promise<void> {
  await runSql(
    manager,
    'UPDATE definition_versions SET base_version = NULL WHERE definition_id = $1 AND base_version IS NOT NULL',
    [row.id],
  );
  await runSql(manager, 'UPDATE definitions SET draft_version = NULL WHERE id = $1', [row.id]);
  row.draftVersion = null;
}

export async function writePublished(
  manager: EntityManager,
  actor: Actor,
  change: Change,
  members: Members,
  mode: WriteMode,
): Promise<StoredDefinition> {
  const { item, origin } = change;
  const { version, trusted, trustedVersion } = item;
  const row = rowOf(manager, actor, change);
  // To have drafted something under a name gives no hold on what another person publishes under it.
  if (item.action === 'create' && !origin) row.authorId = actor.userId;
  await manager.save(
    Object.assign(row, copiedFrom(actor, change, members), { latestVersion: version, trustedVersion }),
  );
  if (change.promotes) await promote(manager, row.id, change);
  else await insertVersion(manager, actor, row.id, change);
  if (change.closesDraft) await closeDraft(manager, row);
  const verb = origin ? (origin.via === 'rollBack' ? 'rolledBack' : 'published') : `${item.action}d`;
  await recordAudit(manager, actor, {
    action: `definition.${verb}`,
    subject: subjectOf(row),
    details: {
      version,
      trusted,
      ...(origin ? origin.via === 'rollBack' && { restores: origin.version } : { via: mode }),
    },
  });
  return row;
}

export async function writeDraft(
  manager: EntityManager,
  actor: Actor,
  change: Change,
  members: Members,
): Promise<StoredDefinition> {
  const { baseVersion, version, trusted } = change.item;
  const row = rowOf(manager, actor, change);
  if (change.closesDraft) {
    await closeDraft(manager, row);
  } else {
    row.draftVersion = version;
    if (row.latestVersion === 0) await manager.save(Object.assign(row, copiedFrom(actor, change, members)));
    // By SQL, so that `updatedAt` goes on telling of what is published.
    else await runSql(manager, 'UPDATE definitions SET draft_version = $2 WHERE id = $1', [row.id, version]);
    await insertVersion(manager, actor, row.id, change);
  }
  await recordAudit(manager, actor, {
    action: change.closesDraft ? 'definition.draftDiscarded' : 'definition.drafted',
    subject: subjectOf(row),
    details: change.closesDraft ? { version: baseVersion } : { version, trusted },
  });
  return row;
}
