import { type Chunk, searchable } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { takeLock } from '../platform/locks';
import { oneRow, runSql } from '../platform/sql';
import type { Collection } from './collections';
import type { StoredDocument } from './entities';

type Document = Pick<StoredDocument, 'id' | 'collectionId' | 'name'>;

const ROWS_A_STATEMENT = 1000;

/** Adds the document's words to the collection's counts, or with -1, takes them off. */
function countTerms(manager: EntityManager, { id, collectionId }: Document, sign: 1 | -1): Promise<unknown> {
  return runSql(
    manager,
    `INSERT INTO collection_terms AS t (collection_id, term, passages)
     SELECT $1, term, $3 * count(*) FROM passages p, unnest(tsvector_to_array(p.words)) term
     WHERE p.document_id = $2 GROUP BY term
     ON CONFLICT (collection_id, term) DO UPDATE SET passages = t.passages + excluded.passages`,
    [collectionId, id, sign],
  );
}

/** Needs `lockPassages`. Returns by how many the collection's passages change, as `addPassages` does. */
export async function removePassages(manager: EntityManager, document: Document): Promise<number> {
  await countTerms(manager, document, -1);
  const { removed } = await oneRow<{ removed: number }>(
    manager,
    `WITH gone AS (DELETE FROM passages WHERE document_id = $2 RETURNING words),
     unused AS (
       DELETE FROM collection_terms WHERE collection_id = $1 AND passages = 0
         AND term IN (SELECT unnest(tsvector_to_array(words)) FROM gone))
     SELECT count(*)::int AS removed FROM gone`,
    [document.collectionId, document.id],
  );
  return -removed;
}

/** Needs `lockPassages`. A word in the document's name or in a heading counts for each passage under it. */
export async function addPassages(
  manager: EntityManager,
  { language }: Collection,
  document: Document,
  chunks: Chunk[],
): Promise<number> {
  const title = document.name.replace(/\.\w+$/, '').replace(/[_.-]/g, ' ');
  for (let from = 0; from < chunks.length; from += ROWS_A_STATEMENT) {
    const rows = chunks.slice(from, from + ROWS_A_STATEMENT);
    await runSql(
      manager,
      `INSERT INTO passages (document_id, collection_id, number, page, heading, text, words)
       SELECT $1, $2, $3 + n, page, heading, text,
              setweight(to_tsvector($4::regconfig, above), 'A') || to_tsvector($4::regconfig, within)
       FROM unnest($5::int[], $6::text[], $7::text[], $8::text[], $9::text[])
         WITH ORDINALITY c(page, heading, text, above, within, n)`,
      [
        document.id,
        document.collectionId,
        from,
        language,
        ...(['page', 'heading', 'text'] as const).map((field) => rows.map((row) => row[field])),
        rows.map(({ heading }) => searchable(heading)),
        rows.map(({ text }) => searchable(`${text}\n${title}`)),
      ],
    );
  }
  await countTerms(manager, document, 1);
  return chunks.length;
}

export async function countPassages(
  manager: EntityManager,
  collectionId: string,
  change: number,
): Promise<void> {
  await runSql(manager, 'UPDATE collections SET passages = passages + $2 WHERE id = $1', [
    collectionId,
    change,
  ]);
}

/** Changes to a collection's passages take turns, as each rewrites its counts of words. Take it before any row's lock. */
export function lockPassages(manager: EntityManager, collectionId: string): Promise<void> {
  return takeLock(manager, `passages:${collectionId}`);
}
