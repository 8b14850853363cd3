import { type EntityManager, QueryFailedError } from 'typeorm';
import { takeLock } from '../platform/locks';
import { runSql } from '../platform/sql';

/** SQL for whether the database has pgvector. */
export const HAS_VECTORS = `to_regclass('passage_vectors') IS NOT NULL`;
/** The longest vector that pgvector indexes. Longer ones are compared one by one. */
const INDEXED_DIMENSIONS = 4000;
/** Up to this many passages, comparing with each is quick, and exact. */
const FEW = 2000;

/** Sets pgvector up if the server has 0.8 or later and lets us. Without it, search goes by words alone. */
export async function enableVectors(manager: EntityManager): Promise<void> {
  const offered = await runSql(
    manager,
    `SELECT FROM pg_available_extensions WHERE name = 'vector' AND NOT ${HAS_VECTORS}
       AND string_to_array(coalesce(installed_version, default_version), '.')::int[] >= '{0,8}'`,
    [],
  );
  if (offered.length === 0) return;
  try {
    await manager.transaction((nested) => runSql(nested, 'CREATE EXTENSION IF NOT EXISTS vector'));
  } catch (error) {
    if (error instanceof QueryFailedError) return;
    throw error;
  }
  await runSql(
    manager,
    `
    CREATE TABLE passage_vectors (
      passage_id bigint PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
      collection_id uuid NOT NULL,
      embedding halfvec NOT NULL
    );
    CREATE INDEX ON passage_vectors (collection_id);
    UPDATE documents SET status = 'queued', embedded = 0, revision = revision + 1
    WHERE status <> 'failed' AND collection_id IN (SELECT id FROM collections WHERE model IS NOT NULL)`,
  );
}

export async function dropVectors(manager: EntityManager, collectionId: string): Promise<void> {
  if ((await runSql(manager, `SELECT WHERE ${HAS_VECTORS}`, [])).length === 0) return;
  await runSql(manager, 'DELETE FROM passage_vectors WHERE collection_id = $1', [collectionId]);
}

/** An index takes vectors of one length, so each length gets its own when it first comes. */
export async function ensureVectorIndex(manager: EntityManager, dimensions: number): Promise<void> {
  const name = `passage_vectors_${dimensions}`;
  const missing = await runSql(manager, 'SELECT WHERE to_regclass($1) IS NULL', [name]);
  if (dimensions > INDEXED_DIMENSIONS || missing.length === 0) return;
  await manager.transaction(async (inner) => {
    await takeLock(inner, name);
    await runSql(
      inner,
      `CREATE INDEX IF NOT EXISTS ${name} ON passage_vectors
       USING hnsw ((embedding::halfvec(${dimensions})) halfvec_cosine_ops) WHERE vector_dims(embedding) = ${dimensions}`,
    );
  });
}

export async function insertVectors(
  manager: EntityManager,
  collectionId: string,
  ids: string[],
  vectors: number[][],
): Promise<void> {
  await runSql(
    manager,
    `INSERT INTO passage_vectors (passage_id, collection_id, embedding)
     SELECT id, $1, embedding::halfvec FROM unnest($2::bigint[], $3::text[]) v(id, embedding)`,
    [collectionId, ids, vectors.map((vector) => JSON.stringify(vector))],
  );
}

/** The ids of the passages that are most like it, nearest first. Call it in a transaction. */
export async function nearest(
  manager: EntityManager,
  collection: { id: string; passages: number },
  vector: number[],
  limit: number,
): Promise<string[]> {
  const indexed = collection.passages > FEW && vector.length <= INDEXED_DIMENSIONS;
  const type = indexed ? `halfvec(${vector.length})` : 'halfvec';
  // The index holds every collection, so it must go on until it has enough of this one.
  await runSql(manager, `SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.ef_search = 100`);
  const rows = await runSql<{ id: string }>(
    manager,
    `WITH found AS MATERIALIZED (
       SELECT passage_id AS id, embedding::${type} <=> $2::${type} AS distance FROM passage_vectors
       WHERE collection_id = $1 AND vector_dims(embedding) = ${vector.length} ORDER BY distance LIMIT $3)
     SELECT id FROM found WHERE distance < 1 ORDER BY distance + 0, id`,
    [collection.id, JSON.stringify(vector), limit],
  );
  return rows.map(({ id }) => id);
}
