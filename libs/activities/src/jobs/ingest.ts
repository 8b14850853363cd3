import { EMBEDDING_BATCH, textOfFile, unreadable } from '@forge/clients';
import { formatOfDocument, type ModelDefinition, type Reading } from '@forge/domain';
import {
  embedWith,
  findOpenDocument,
  indexKeyOf,
  listOpenDocuments,
  markDocument,
  type Platform,
  readCollection,
  readDocumentContent,
  readUnembedded,
  readWorkspaceModels,
  replacePassages,
  type StoredDocument,
  storeVectors,
} from '@forge/services';
import { convert } from '../converters/convert';
import { HTML_TABLE, withListNumbers } from '../converters/documents/markdown';
import { readPlainText } from '../converters/documents/plain-text';
import { UNEXPLAINED } from '../failures';
import { ENDED } from '../harness';
import { embedFitting } from './embed-fitting';
import { AGAIN, type Job } from './job';

const DOCUMENTS = { batch: 100, atOnce: 2 };
const EMBEDDING_MS = 120_000;

async function readFile(name: string, bytes: Buffer, signal: AbortSignal): Promise<Reading> {
  const format = formatOfDocument(name) ?? 'text';
  if (bytes.length === 0) throw unreadable('It is empty.');
  if (format === 'text') return readPlainText(textOfFile(bytes));
  if (format === 'markdown') {
    // Most needs no parser, and so no process of its own.
    const text = textOfFile(bytes);
    if (!HTML_TABLE.test(text)) return readPlainText(withListNumbers(text));
  }
  const reply = await convert('document', { format, bytes }, signal);
  if ('error' in reply) throw unreadable(reply.error);
  return reply.output;
}

async function embedNext(
  platform: Platform,
  workspaceId: string,
  document: StoredDocument,
  model: ModelDefinition,
  signal: AbortSignal,
): Promise<void> {
  const passages = await readUnembedded(platform, document, EMBEDDING_BATCH);
  // It has been replaced or deleted since it was read.
  if (passages.length === 0) return;
  const texts = passages.map(({ heading, text }) => [heading, text].filter(Boolean).join('\n'));
  const { set: models } = await readWorkspaceModels(platform.db.manager, platform.settings, workspaceId);
  const account = { workspaceId, purpose: 'embedding', definitionId: document.collectionId } as const;
  const user = { ...account, holder: `ingest:${document.id}`, models };
  const { vectors } = await embedFitting(texts, (fitting) =>
    embedWith(platform, user, model, { texts: fitting, timeoutMs: EMBEDDING_MS, signal }),
  );
  await storeVectors(
    platform,
    document,
    passages.map(({ id }) => id),
    vectors,
  );
}

/** One that is queued has been uploaded again since the try that failed, and is not to blame for it. */
async function findTried(platform: Platform, number: number): Promise<StoredDocument | undefined> {
  const document = await findOpenDocument(platform, number);
  return document?.status === 'queued' ? undefined : document;
}

/** Reads each of a collection's queued documents into passages, and then embeds those, a batch at a time. */
export const ingest: Job = {
  next: async (platform, id) => ({
    items: await listOpenDocuments(platform, id, DOCUMENTS.batch),
    atOnce: DOCUMENTS.atOnce,
  }),

  async advance(platform, { id, item }, signal) {
    // In this order: a change to the collection after it was read has raised the document's revision.
    const document = await findOpenDocument(platform, item);
    const collection = await readCollection(platform.db.manager, id);
    if (!document || !collection) return ENDED;
    const model = collection.hasVectors ? collection.model : null;
    if (document.indexed !== indexKeyOf(document, collection)) {
      await markDocument(platform, document, { status: 'reading' });
      const content = await readDocumentContent(platform, document);
      if (!content) return AGAIN;
      const reading = await readFile(document.name, content, signal);
      if (reading.chunks.length === 0) throw unreadable(['It has no text.', ...reading.unread].join(' '));
      await replacePassages(platform, collection, document, reading);
      return model ? AGAIN : ENDED;
    }
    if (!model || document.embedded >= document.passages)
      await markDocument(platform, document, { status: 'ready', error: null });
    else if (document.status === 'embedding')
      await embedNext(platform, collection.workspaceId, document, model, signal);
    else await markDocument(platform, document, { status: 'embedding' });
    return AGAIN;
  },

  async note(platform, { item }, error) {
    const document = await findTried(platform, item);
    if (document) await markDocument(platform, document, { error });
  },

  async giveUp(platform, { item }) {
    const document = await findTried(platform, item);
    if (document)
      await markDocument(platform, document, { status: 'failed', error: document.error ?? UNEXPLAINED });
  },
};
