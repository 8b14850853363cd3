import type { DefinitionKind, DefinitionOf } from '@forge/domain';
import { loadDocuments } from '../journal/plan';
import { queryRows } from '../journal/rows';
import type { Context } from '../platform/platform';
import { visibleDefinition } from './visibility';

export interface Latest<K extends DefinitionKind> {
  id: string;
  versionId: string;
  /** Whole, so never for a caller who may read only part of it. */
  document: DefinitionOf<K>;
}

/** The latest version of everything of these kinds that the actor can see, by name. */
export async function latestOfKinds<K extends DefinitionKind>(
  { db, actor }: Context,
  kinds: K[],
): Promise<Latest<K>[]> {
  const rows = await queryRows<{ id: string; versionId: string }>(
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
