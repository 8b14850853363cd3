import { hash } from 'node:crypto';
import {
  type Chunk,
  type DocumentStatus,
  ForgeError,
  formatOfDocument,
  FORMATS_IN_WORDS,
  LIMITS,
} from '@forge/domain';
import { type EntityManager, In } from 'typeorm';
import { requireRole } from '../access/actors';
import { recordAudit } from '../audit/record';
import { subjectOf } from '../definitions/find';
import { containing, notFound, requireFile, requireLine, withoutNul } from '../platform/input';
import { takeLock } from '../platform/locks';
import { deliverSoon, post } from '../platform/outbox';
import { type Page, type PageRequest, pageSizeOf, paginate } from '../platform/paging';
import type { Context } from '../platform/platform';
import { findRows } from '../platform/rows';
import { runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { readNumberCursor } from '../runs/trace';
import { getCollection } from './collections';
import { StoredDocument } from './entities';
import { outdateGoldenItems } from './outdate-items';
import { lockPassages, removePassages } from './passages';

export const UPLOAD_EFFECTS = ['added', 'replaced', 'unchanged', 'retried'] as const;

export interface Upload {
  effect: (typeof UPLOAD_EFFECTS)[number];
  document: StoredDocument;
}

interface DocumentName {
  collection: string;
  name: string;
}

interface DocumentFilter extends PageRequest {
  collection: string;
  search?: string | null;
  status?: DocumentStatus[] | null;
}

const REQUEUE = `status = 'queued', error = NULL, revision = documents.revision + 1, updated_at = clock_timestamp()`;

async function findDocument(
  manager: EntityManager,
  collectionId: string,
  name: string,
): Promise<StoredDocument | undefined> {
  // A Mac spells an accented letter in a file's name as two.
  return (await findRows(manager, StoredDocument, { collectionId, name: withoutNul(name).normalize() }))[0];
}

async function getDocument(
  manager: EntityManager,
  collectionId: string,
  name: string,
): Promise<StoredDocument> {
  const document = await findDocument(manager, collectionId, name);
  if (!document) throw notFound('document');
  return document;
}

/** Stores the file and queues it. One of the same name is replaced once the new one has been read. */
export async function addDocument(
  ctx: Context,
  input: DocumentName & { content: string; replace?: boolean | null },
): Promise<Upload> {
  requireRole(ctx.actor, 'builder');
  const { id, row } = await getCollection(ctx, input.collection);
  const name = requireLine(input.name, 'name', 500).normalize();
  if (!formatOfDocument(name))
    throw new ForgeError('BAD_INPUT', `${name} is not a ${FORMATS_IN_WORDS} file.`, { field: 'name' });
  const content = requireFile(input.content, LIMITS.documentBytes, name);
  const digest = hash('sha256', content);
  const { effect, message } = await ctx.db.transaction(async (manager) => {
    await takeLock(manager, `documents:${id}`);
    const before = await findDocument(manager, id, name);
    if (before?.digest === digest && before.status !== 'failed') return { effect: 'unchanged' } as const;
    if (before && before.digest !== digest && input.replace === false)
      throw new ForgeError('CONFLICT', `There is a different document called ${name} already.`);
    if (
      !before &&
      (await manager.countBy(StoredDocument, { collectionId: id })) >= LIMITS.documentsPerCollection
    )
      throw new ForgeError(
        'TOO_LARGE',
        `A collection holds at most ${LIMITS.documentsPerCollection} documents.`,
      );
    await runSql(
      manager,
      `INSERT INTO documents (collection_id, name, content, size, digest) VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT (collection_id, name) DO UPDATE SET content = $3, size = $4, digest = $5, ${REQUEUE}`,
      [id, name, content, content.length, digest],
    );
    const effect = !before ? 'added' : before.digest === digest ? 'retried' : 'replaced';
    if (effect !== 'retried')
      await recordAudit(manager, ctx.actor, {
        action: `document.${effect}`,
        subject: subjectOf(row),
        details: { name },
      });
    return { effect, message: await post(manager, { kind: 'ingest', runId: id }) } as const;
  });
  if (message) deliverSoon(ctx, message);
  ctx.wakeups.notify(topics.collection(id));
  return { effect, document: await getDocument(ctx.db.manager, id, name) };
}

/** Queues the documents that failed again, and counts them. */
export async function retryDocuments(ctx: Context, collection: string): Promise<number> {
  requireRole(ctx.actor, 'builder');
  const { id } = await getCollection(ctx, collection);
  const sql = `UPDATE documents SET ${REQUEUE} WHERE collection_id = $1 AND status = 'failed' RETURNING id`;
  const { length } = await runSql(ctx.db.manager, sql, [id]);
  // If this is lost, the sweep finds them.
  deliverSoon(ctx, await post(ctx.db.manager, { kind: 'ingest', runId: id }));
  ctx.wakeups.notify(topics.collection(id));
  return length;
}

export async function deleteDocument(ctx: Context, { collection, name }: DocumentName): Promise<void> {
  requireRole(ctx.actor, 'builder');
  const { id, row } = await getCollection(ctx, collection);
  await ctx.db.transaction(async (manager) => {
    await lockPassages(manager, id);
    const document = await getDocument(manager, id, name);
    await removePassages(manager, document);
    await outdateGoldenItems(manager, document);
    await manager.delete(StoredDocument, { id: document.id });
    await recordAudit(manager, ctx.actor, {
      action: 'document.deleted',
      subject: subjectOf(row),
      details: { name },
    });
  });
  ctx.wakeups.notify(topics.collection(id));
}

export async function describeDocument(
  ctx: Context,
  { collection, name }: DocumentName,
): Promise<StoredDocument> {
  return getDocument(ctx.db.manager, (await getCollection(ctx, collection)).id, name);
}

export async function listDocuments(ctx: Context, filter: DocumentFilter): Promise<Page<StoredDocument>> {
  const { id } = await getCollection(ctx, filter.collection);
  const query = ctx.db.createQueryBuilder(StoredDocument, 'd').where({ collectionId: id });
  if (filter.status) query.andWhere({ status: In(filter.status) });
  if (filter.search) query.andWhere('d.name ILIKE :search', { search: containing(filter.search) });
  return paginate(query, filter);
}

/** In the document's order. A cursor is a passage's number. */
export async function listPassages(
  ctx: Context,
  request: DocumentName & PageRequest,
): Promise<Page<Chunk & { number: number }>> {
  const { id } = await getCollection(ctx, request.collection);
  const document = await getDocument(ctx.db.manager, id, request.name);
  const nodes = await runSql<Chunk & { number: number }>(
    ctx.db.manager,
    'SELECT number, page, heading, text FROM passages WHERE document_id = $1 AND number > $2 ORDER BY number LIMIT $3',
    [document.id, readNumberCursor(request.after), pageSizeOf(request)],
  );
  const last = nodes.at(-1)?.number;
  return {
    nodes,
    endCursor: last ? String(last) : null,
    hasNextPage: last !== undefined && last < document.passages,
  };
}
