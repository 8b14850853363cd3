import type { DefinitionKind, DefinitionOf } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Context } from '../platform/platform';
import { getRow } from '../platform/rows';
import { runSql } from '../platform/sql';
import { loadDocuments } from './documents';
import { DefinitionVersion, type StoredDefinition } from './entities';
import { visibleDefinition } from './visibility';

export interface Latest<K extends DefinitionKind> {
  id: string;
  versionId: string;
  /** Whole, so never for a caller who may read only part of it. */
  document: DefinitionOf<K>;
}

/** For a row that the caller has found to be of this kind, and whole, so never for who may read only part of it. */
export async function latestOf<K extends DefinitionKind>(
  manager: EntityManager,
  { id, latestVersion }: Pick<StoredDefinition, 'id' | 'latestVersion'>,
): Promise<DefinitionOf<K>> {
  const version = await getRow(manager, DefinitionVersion, { definitionId: id, version: latestVersion });
  return version.document as DefinitionOf<K>;
}

/** The latest version of everything of these kinds that the actor can see, by name. */
export async function latestOfKinds<K extends DefinitionKind>(
  { db, actor }: Context,
  kinds: K[],
): Promise<Latest<K>[]> {
  const rows = await runSql<{ id: string; versionId: string }>(
    db.manager,
    `SELECT d.id, v.id AS "versionId" FROM definitions d
     JOIN definition_versions v ON (v.definition_id, v.version) = (d.id, d.latest_version)
     WHERE ${visibleDefinition('d', actor)} AND d.deleted_at IS NULL AND d.kind = ANY($1) ORDER BY d.name`,
    [kinds],
  );
  const documents = await loadDocuments(
    db.manager,
    rows.map(({ versionId }) => versionId),
  );
  return rows.map((row) => ({ ...row, document: documents.get(row.versionId) as DefinitionOf<K> }));
}
