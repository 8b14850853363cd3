import type { Language, ModelDefinition } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { StoredDefinition } from '../definitions/entities';
import { findDefinition } from '../definitions/find';
import { visibleDefinition } from '../definitions/visibility';
import { followChanges, type Follower } from '../platform/follow';
import { notFound } from '../platform/input';
import type { Context } from '../platform/platform';
import { oneRow, runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { HAS_VECTORS } from './vectors';

/** A collection as it is indexed now. No run pins this, as its passages have no versions. */
export interface Collection {
  id: string;
  workspaceId: string;
  name: string;
  language: Language;
  model: ModelDefinition | null;
  /** The database has pgvector. */
  hasVectors: boolean;
  passages: number;
}

export interface CollectionFacts extends Collection {
  documents: number;
  /** Those that are still to be ingested. */
  openDocuments: number;
  failedDocuments: number;
  pendingItems: number;
  acceptedItems: number;
  outdatedItems: number;
}

const COLUMNS = `c.id, d.workspace_id AS "workspaceId", d.name, c.language, c.model, c.passages, ${HAS_VECTORS} AS "hasVectors"`;

export async function readCollection(manager: EntityManager, id: string): Promise<Collection | undefined> {
  const sql = `SELECT ${COLUMNS} FROM collections c JOIN definitions d USING (id) WHERE c.id = $1`;
  return (await runSql<Collection>(manager, sql, [id]))[0];
}

export async function getCollection(
  ctx: Context,
  name: string,
): Promise<Collection & { row: StoredDefinition }> {
  const row = await findDefinition(ctx, 'collection', name);
  const collection = await readCollection(ctx.db.manager, row.id);
  if (!collection) throw notFound('collection');
  return { ...collection, row };
}

/** Those of them that the actor can see. */
export function describeCollections(
  { db, actor }: Context,
  ids: readonly string[],
): Promise<CollectionFacts[]> {
  return runSql<CollectionFacts>(
    db.manager,
    `SELECT ${COLUMNS}, files.*, items.* FROM collections c JOIN definitions d USING (id),
       LATERAL (SELECT count(*)::int AS documents, count(*) FILTER (WHERE status = 'failed')::int AS "failedDocuments",
                  count(*) FILTER (WHERE status NOT IN ('ready', 'failed'))::int AS "openDocuments"
                FROM documents WHERE collection_id = c.id) files,
       LATERAL (SELECT count(*) FILTER (WHERE status = 'pending')::int AS "pendingItems",
                  count(*) FILTER (WHERE status = 'accepted')::int AS "acceptedItems",
                count(*) FILTER (WHERE status = 'outdated')::int AS "outdatedItems"
                FROM golden_items WHERE collection_id = c.id) items
     WHERE c.id = ANY($1) AND ${visibleDefinition('d', actor)}`,
    [ids],
  );
}

export async function followCollection(
  follower: Follower,
  name: string,
): Promise<AsyncGenerator<{ revision: string }>> {
  const { id } = await getCollection(follower.context, name);
  return followChanges(follower, topics.collection(id), async (ctx) => {
    await findDefinition(ctx, 'collection', name);
    const summary = await oneRow<{ revision: string }>(
      ctx.db.manager,
      `SELECT md5(concat(
         (SELECT sum(hashtextextended(concat(id, status, revision, embedded, error), 0)) FROM documents WHERE collection_id = $1),
         (SELECT sum(hashtextextended(concat(id, status, question, answer), 0)) FROM golden_items WHERE collection_id = $1),
         (SELECT sum(hashtextextended(concat(id, status, error), 0)) FROM golden_generations WHERE collection_id = $1))) AS revision`,
      [id],
    );
    return summary;
  });
}
