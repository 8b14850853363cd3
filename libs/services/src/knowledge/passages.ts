import { hash } from 'node:crypto';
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

/** Takes its words off the counts, and removes all but its first `kept` passages. Needs `lockPassages`. */
async function release(manager: EntityManager, document: Document, kept: number): Promise<number> {
  await countTerms(manager, document, -1);
  const { removed } = await oneRow<{ removed: number }>(
    manager,
    `WITH own AS (SELECT words FROM passages WHERE document_id = $2),
     gone AS (DELETE FROM passages WHERE document_id = $2 AND number > $3),
     unused AS (
       DELETE FROM collection_terms WHERE collection_id = $1 AND passages = 0
         AND term IN (SELECT unnest(tsvector_to_array(words)) FROM own))
     SELECT count(*)::int AS removed FROM own`,
    [document.collectionId, document.id, kept],
  );
  return removed;
}

/** Needs `lockPassages`. */
export async function removePassages(manager: EntityManager, document: Document): Promise<void> {
  await countPassages(manager, document.collectionId, -(await release(manager, document, 0)));
}

/** How many of its passages, from the first on, are these chunks already. */
async function countUnchanged(manager: EntityManager, { id }: Document, chunks: Chunk[]): Promise<number> {
  const sql = `SELECT md5(heading || chr(10) || text) AS digest FROM passages WHERE document_id = $1 ORDER BY number`;
  const stored = await runSql<{ digest: string }>(manager, sql, [id]);
  const changed = chunks.findIndex(
    ({ heading, text }, at) => hash('md5', `${heading}\n${text}`) !== stored[at]?.digest,
  );
  return changed < 0 ? chunks.length : changed;
}

/** Needs `lockPassages`. Returns how many passages at its start are unchanged, and so keep their vectors. */
export async function setPassages(
  manager: EntityManager,
  collection: Collection,
  document: Document & { passages: number },
  chunks: Chunk[],
): Promise<number> {
  const kept = document.passages > 0 ? await countUnchanged(manager, document, chunks) : 0;
  const before = document.passages > 0 ? await release(manager, document, kept) : 0;
  await indexPassages(manager, collection, document, chunks);
  await countPassages(manager, collection.id, chunks.length - before);
  return kept;
}

/** A word in the document's name or in a heading counts for each passage under it. */
async function indexPassages(
  manager: EntityManager,
  { language }: Collection,
  document: Document,
  chunks: Chunk[],
): Promise<void> {
  const title = document.name.replace(/\.\w+$/, '').replace(/[_.-]/g, ' ');
  for (let from = 0; from < chunks.length; from += ROWS_A_STATEMENT) {
    const rows = chunks.slice(from, from + ROWS_A_STATEMENT);
    await runSql(
      manager,
      `INSERT INTO passages (document_id, collection_id, number, page, heading, text, words)
       SELECT $1, $2, $3 + n, page, heading, text,
              setweight(to_tsvector($4::regconfig, above), 'A') || to_tsvector($4::regconfig, within)
       FROM unnest($5::int[], $6::text[], $7::text[], $8::text[], $9::text[])
         WITH ORDINALITY c(page, heading, text, above, within, n)
       ON CONFLICT (document_id, number) DO UPDATE SET page = excluded.page, words = excluded.words`,
      [
        document.id,
        document.collectionId,
        from,
        language,
        ...(['page', 'heading', 'text'] as const).map((field) => rows.map((row) => row[field])),
        rows.map(({ heading }) => searchable(heading)),
        rows.map(({ text, aliases = '' }) => searchable(`${text} ${aliases} ${title}`)),
      ],
    );
  }
  await countTerms(manager, document, 1);
}

async function countPassages(manager: EntityManager, collectionId: string, change: number): Promise<void> {
  await runSql(manager, 'UPDATE collections SET passages = passages + $2 WHERE id = $1', [
    collectionId,
    change,
  ]);
}

/** Changes to a collection's passages take turns, as each rewrites its counts of words. Take it before any row's lock. */
export function lockPassages(manager: EntityManager, collectionId: string): Promise<void> {
  return takeLock(manager, `passages:${collectionId}`);
}
