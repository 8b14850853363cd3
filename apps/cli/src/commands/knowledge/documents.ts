import type { DocumentStatus } from '@forge/domain';
import type { Command } from 'commander';
import { type Send, send } from '../../api/client';
import { operation } from '../../api/operation';
import { collect, type Listing, type Page, PAGE_INFO, type PageArgs } from '../../api/paging';
import { printResult } from '../../output';
import { count, formatSize, formatStatus, relativeTime } from '../../terminal/format';
import { printListing } from '../../terminal/listing';

export interface Document {
  name: string;
  size: number;
  status: DocumentStatus;
  error: string | null;
  passages: number;
  embedded: number;
  updatedAt: string;
}

export const DOCUMENT = 'name size status error passages embedded updatedAt';

const LIST = operation<{ documents: Page<Document> }, PageArgs & { collection: string }>(`
  query ($collection: String!, $first: Int, $after: String) {
    documents(collection: $collection, first: $first, after: $after) { nodes { ${DOCUMENT} } ${PAGE_INFO} }
  }`);
const REMOVE = operation<unknown, { collection: string; name: string }>(`
  mutation ($collection: String!, $name: String!) { deleteDocument(collection: $collection, name: $name) }`);
const RETRY = operation<{ queued: number }, { collection: string }>(`
  mutation ($collection: String!) { queued: retryDocuments(collection: $collection) }`);

export function listDocuments(collection: string, ask: Send = send): Promise<Listing<Document>> {
  return collect(async (page) => (await ask(LIST, { ...page, collection })).documents);
}

export function standingOf({
  status,
  error,
  passages,
  embedded,
}: Pick<Document, 'status' | 'error' | 'passages' | 'embedded'>): string {
  if (status === 'embedding') return error ?? `${embedded} of ${count(passages, 'passage')}`;
  return error ?? (status === 'ready' ? count(passages, 'passage') : '');
}

export function documentCommands(knowledge: Command): void {
  knowledge
    .command('list')
    .description("list a collection's documents")
    .argument('<collection>')
    .action(async (collection: string, _options: unknown, command: Command) =>
      printListing(
        command,
        await listDocuments(collection),
        'It has no documents. Add some with `forge knowledge add`.',
        {
          DOCUMENT: ({ name }) => name,
          SIZE: ({ size }) => formatSize(size),
          UPDATED: ({ updatedAt }) => relativeTime(updatedAt),
          STATUS: ({ status }) => formatStatus(status),
          '': standingOf,
        },
      ),
    );
  knowledge
    .command('remove')
    .description('delete a document')
    .argument('<collection>')
    .argument('<document>')
    .action(async (collection: string, name: string, _options: unknown, command: Command) => {
      await send(REMOVE, { collection, name });
      printResult(command, { name, deleted: true }, `Deleted ${name}.`);
    });
  knowledge
    .command('retry')
    .description('queue the documents that failed again')
    .argument('<collection>')
    .action(async (collection: string, _options: unknown, command: Command) => {
      const { queued } = await send(RETRY, { collection });
      printResult(command, { queued }, `Queued ${count(queued, 'document')}.`);
    });
}
