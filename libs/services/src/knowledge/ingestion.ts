import { type Chunk, OPEN_DOCUMENT_STATUSES, type Reading } from '@forge/domain';
import { type EntityManager, In } from 'typeorm';
import type { Platform } from '../platform/platform';
import { findRows } from '../platform/rows';
import { runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import type { Collection } from './collections';
import { StoredDocument } from './entities';
import { passageHandlers } from './handlers';
import { outdateGoldenItems } from './outdate-items';
import { lockPassages, setPassages } from './passages';
import { ensureVectorIndex, insertVectors } from './vectors';

// What ingestion reads and writes. Each write holds only if the document is still as it was read.

class Outdated extends Error {}

/** Those that a migration has marked. With a key that no longer matches, each is read again, and searched meanwhile. */
export async function queueOutdatedDocuments({ db }: Platform): Promise<void> {
  await runSql(
    db.manager,
    `UPDATE documents SET outdated = false, indexed = indexed || '/outdated', status = 'queued', error = NULL, revision = revision + 1
     WHERE outdated`,
  );
}

export async function listOpenDocuments(
  { db }: Platform,
  collectionId: string,
  limit: number,
): Promise<number[]> {
  const rows = await runSql<{ number: number }>(
    db.manager,
    `SELECT number FROM documents WHERE collection_id = $1 AND status IN ('queued', 'reading', 'embedding')
     ORDER BY number LIMIT $2`,
    [collectionId, limit],
  );
  return rows.map(({ number }) => number);
}

export async function findOpenDocument(
  { db }: Platform,
  number: number,
): Promise<StoredDocument | undefined> {
  return (await findRows(db.manager, StoredDocument, { number, status: In(OPEN_DOCUMENT_STATUSES) }))[0];
}

/** Undefined if it has been replaced or deleted. */
export async function readDocumentContent(
  { db }: Platform,
  { id, revision }: StoredDocument,
): Promise<Buffer | undefined> {
  const sql = 'SELECT content FROM documents WHERE id = $1 AND revision = $2';
  return (await runSql<{ content: Buffer }>(db.manager, sql, [id, revision]))[0]?.content;
}

export function indexKeyOf({ digest }: StoredDocument, { language }: Collection): string {
  return `${digest}/${language}`;
}

async function update(
  manager: EntityManager,
  document: StoredDocument,
  changes: Partial<StoredDocument>,
): Promise<void> {
  const { id, revision, embedded } = document;
  const { affected } = await manager.update(StoredDocument, { id, revision, embedded }, changes);
  if (!affected) throw new Outdated();
}

async function write(
  { db, wakeups }: Platform,
  { collectionId }: StoredDocument,
  change: (manager: EntityManager) => Promise<void>,
): Promise<void> {
  try {
    await db.transaction(change);
  } catch (error) {
    if (!(error instanceof Outdated)) throw error;
  }
  wakeups.notify(topics.collection(collectionId));
}

export function markDocument(
  platform: Platform,
  document: StoredDocument,
  changes: Partial<StoredDocument>,
): Promise<void> {
  return write(platform, document, (manager) => update(manager, document, changes));
}

/** All at once, so that a search finds the old passages or the new, and a crash leaves the old. */
export function replacePassages(
  platform: Platform,
  collection: Collection,
  document: StoredDocument,
  { chunks, unread }: Reading,
): Promise<void> {
  return write(platform, document, async (manager) => {
    await lockPassages(manager, collection.id);
    const indexed = indexKeyOf(document, collection);
    const [now] = await findRows(manager, StoredDocument, { id: document.id, revision: document.revision });
    if (!now || now.indexed === indexed) throw new Outdated();
    const embedded = Math.min(now.embedded, await setPassages(manager, collection, now, chunks));
    if (now.indexed?.startsWith(now.digest)) await passageHandlers.announce(manager, now, chunks);
    else await outdateGoldenItems(manager, now);
    const passages = chunks.length;
    const status = collection.model && collection.hasVectors && embedded < passages ? 'embedding' : 'ready';
    await update(manager, document, { indexed, passages, unread, status, embedded, error: null });
  });
}

export function readUnembedded(
  { db }: Platform,
  { id, embedded }: StoredDocument,
  limit: number,
): Promise<(Chunk & { id: string })[]> {
  const sql = `SELECT id, page, heading, text FROM passages WHERE document_id = $1 AND number > $2 ORDER BY number LIMIT $3`;
  return runSql(db.manager, sql, [id, embedded, limit]);
}

/** For the passages that `readUnembedded` gave. */
export async function storeVectors(
  platform: Platform,
  document: StoredDocument,
  ids: string[],
  vectors: number[][],
): Promise<void> {
  await ensureVectorIndex(platform.db.manager, vectors[0]?.length ?? 0);
  await write(platform, document, async (manager) => {
    await lockPassages(manager, document.collectionId);
    const embedded = document.embedded + ids.length;
    await update(manager, document, {
      embedded,
      status: embedded < document.passages ? 'embedding' : 'ready',
      error: null,
    });
    await insertVectors(manager, document.collectionId, ids, vectors);
  });
}
