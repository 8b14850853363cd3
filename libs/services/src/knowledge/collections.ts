import {
  type CollectionDefinition,
  DEFAULT_LANGUAGE,
  type Language,
  type ModelDefinition,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { Catalogue } from '../definitions/catalogue';
import type { StoredDefinition } from '../definitions/entities';
import { findDefinition } from '../definitions/find';
import type { Change } from '../definitions/plan';
import { visibleDefinition } from '../definitions/visibility';
import { post, type Posted } from '../journal/outbox';
import { asJson, queryRows } from '../journal/rows';
import { topics } from '../journal/topics';
import { followChanges, type Follower } from '../platform/follow';
import { notFound } from '../platform/input';
import { takeLock } from '../platform/locks';
import type { Context } from '../platform/platform';
import { dropVectors, HAS_VECTORS } from './vectors';

/** A collection as it is indexed now. No run pins this, as its passages have no versions. */
export interface Collection {
  id: string;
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
}

const COLUMNS = `c.id, d.name, c.language, c.model, c.passages, ${HAS_VECTORS} AS "hasVectors"`;

export async function readCollection(manager: EntityManager, id: string): Promise<Collection | undefined> {
  const sql = `SELECT ${COLUMNS} FROM collections c JOIN definitions d USING (id) WHERE c.id = $1`;
  return (await queryRows<Collection>(manager, sql, [id]))[0];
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
  return queryRows<CollectionFacts>(
    db.manager,
    `SELECT ${COLUMNS}, files.*, items.* FROM collections c JOIN definitions d USING (id),
       LATERAL (SELECT count(*)::int AS documents, count(*) FILTER (WHERE status = 'failed')::int AS "failedDocuments",
                  count(*) FILTER (WHERE status NOT IN ('ready', 'failed'))::int AS "openDocuments"
                FROM documents WHERE collection_id = c.id) files,
       LATERAL (SELECT count(*) FILTER (WHERE status = 'pending')::int AS "pendingItems",
                  count(*) FILTER (WHERE status = 'accepted')::int AS "acceptedItems"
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
    const [summary] = await ctx.db.query<[{ revision: string }]>(
      `SELECT md5(concat(
         (SELECT sum(hashtextextended(concat(id, status, revision, embedded, error), 0)) FROM documents WHERE collection_id = $1),
         (SELECT sum(hashtextextended(concat(id, status, question, answer), 0)) FROM golden_items WHERE collection_id = $1),
         (SELECT sum(hashtextextended(concat(id, status, error), 0)) FROM golden_generations WHERE collection_id = $1))) AS revision`,
      [id],
    );
    return summary;
  });
}

/** Brings the indexes into line with the versions that were just written: a new language or model redoes them. */
export async function settleCollections(
  manager: EntityManager,
  workspaceId: string,
  writes: Change[],
): Promise<Posted[]> {
  if (!writes.some(({ item }) => item.kind === 'collection' || item.kind === 'model')) return [];
  const catalogue = await Catalogue.open(manager, workspaceId);
  await catalogue.load(catalogue.rows.filter(({ kind }) => kind === 'collection' || kind === 'model'));
  const posted: Posted[] = [];
  for (const row of catalogue.rows.filter(({ kind }) => kind === 'collection')) {
    const { language = DEFAULT_LANGUAGE, embeddingModel = '' } = catalogue.document(
      row,
    ) as CollectionDefinition;
    const named = catalogue.row({ namespace: 'model', name: embeddingModel });
    const model = named && (catalogue.document(named) as ModelDefinition);
    if (await settle(manager, row.id, language, model))
      posted.push(await post(manager, { kind: 'ingest', runId: row.id }));
  }
  return posted;
}

/** True if its documents are queued again. */
async function settle(
  manager: EntityManager,
  id: string,
  language: Language,
  model: ModelDefinition | undefined,
): Promise<boolean> {
  const modelKey = model ? `${model.provider}/${model.id}` : null;
  const sql = 'SELECT language, model_key AS "modelKey" FROM collections WHERE id = $1';
  const [before] = await queryRows<{ language: Language; modelKey: string | null }>(manager, sql, [id]);
  const redoes = before && (before.language !== language || before.modelKey !== modelKey);
  if (redoes) await lockPassages(manager, id);
  await manager.query(
    `INSERT INTO collections (id, language, model, model_key) VALUES ($1, $2, $3, $4)
     ON CONFLICT (id) DO UPDATE SET language = $2, model = $3, model_key = $4`,
    [id, language, asJson(model), modelKey],
  );
  if (!redoes) return false;
  await manager.query(
    `UPDATE documents SET status = 'queued', error = NULL, embedded = 0, revision = revision + 1 WHERE collection_id = $1`,
    [id],
  );
  await dropVectors(manager, id);
  return true;
}

/** Changes to a collection's passages take turns, as each rewrites its counts of words. Take it before any row's lock. */
export function lockPassages(manager: EntityManager, collectionId: string): Promise<void> {
  return takeLock(manager, `passages:${collectionId}`);
}

/** Its documents and its golden set go with it. */
export async function dropCollection(manager: EntityManager, id: string): Promise<void> {
  await lockPassages(manager, id);
  await manager.query('DELETE FROM collections WHERE id = $1', [id]);
}
