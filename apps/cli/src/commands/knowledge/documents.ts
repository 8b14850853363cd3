import { formatSize, citationOf, placeOf } from '@forge/domain';
import type { Command } from 'commander';
import { type Send, send } from '../../api/client';
import { collect, type Listing } from '../../api/paging';
import { printResult } from '../../output';
import { count, formatStatus, relativeTime } from '../../terminal/format';
import { printListing } from '../../terminal/listing';
import {
  DescribeDocument,
  type DocumentFragment,
  DocumentsDocument,
  PassagesDocument,
  RemoveDocument,
  RetryFailedDocument,
} from './knowledge.generated';

export function listDocuments(collection: string, ask: Send = send): Promise<Listing<DocumentFragment>> {
  return collect(async (page) => (await ask(DocumentsDocument, { ...page, collection })).documents);
}

export function standingOf({
  status,
  error,
  unread,
  passages,
  embedded,
}: Omit<DocumentFragment, 'size' | 'updatedAt'>): string {
  if (status === 'embedding') return error ?? `${embedded} of ${count(passages, 'passage')}`;
  const read = [count(passages, 'passage'), unread.join(' ')].filter(Boolean).join('. ');
  return error ?? (status === 'ready' ? read : '');
}

async function show(collection: string, name: string, _options: unknown, command: Command): Promise<void> {
  const { document } = await send(DescribeDocument, { collection, name });
  const { items } = await collect(
    async (page) => (await send(PassagesDocument, { ...page, collection, name })).passages,
  );
  const texts = items.map(
    (passage) =>
      `${citationOf({ document: name, number: passage.number })} ${placeOf(passage)}\n${passage.text}`,
  );
  const standing = `${name} is ${document.status}. ${standingOf(document)}`;
  printResult(command, { ...document, text: items }, [standing, ...texts].join('\n\n'));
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
    .command('show')
    .description('print the text that was taken from a document, and what was not read')
    .argument('<collection>')
    .argument('<document>')
    .action(show);
  knowledge
    .command('remove')
    .description('delete a document')
    .argument('<collection>')
    .argument('<document>')
    .action(async (collection: string, name: string, _options: unknown, command: Command) => {
      await send(RemoveDocument, { collection, name });
      printResult(command, { name, deleted: true }, `Deleted ${name}.`);
    });
  knowledge
    .command('retry')
    .description('queue the documents that failed again')
    .argument('<collection>')
    .action(async (collection: string, _options: unknown, command: Command) => {
      const { queued } = await send(RetryFailedDocument, { collection });
      printResult(command, { queued }, `Queued ${count(queued, 'document')}.`);
    });
}
