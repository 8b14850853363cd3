import { formatSize, DOCUMENT_FORMATS, FORMATS_IN_WORDS } from '@forge/domain';
import { Button, Group, Menu, Stack, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { FileText, RotateCcw, Trash2, Upload } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { remove } from '../../api/remove';
import { useHasRole } from '../../app/session';
import { ActionMenu } from '../../ui/action-menu';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { ChooseButton, DropArea } from '../../ui/file-choosers';
import { SearchBox } from '../../ui/filters';
import { formatCount } from '../../ui/format';
import { LeaveGuard } from '../../ui/leave-guard';
import { notifyError } from '../../ui/notify';
import { PagedList } from '../../ui/paged-list';
import { EmptyState, Note } from '../../ui/states';
import { StatusBadge } from '../../ui/status';
import { RelativeTime } from '../../ui/time';
import type { Item } from '../library/item-page';
import { DocumentText } from './document-text';
import {
  CollectionChangedDocument,
  DeleteDocumentDocument,
  DocumentsDocument,
  type DocumentsQuery,
  RetryDocumentsDocument,
} from './knowledge.generated';
import { ReplaceDialog } from './replace-dialog';
import { howSearched } from './search';
import { type Uploads, useUploads } from './use-uploads';

type Row = DocumentsQuery['documents']['nodes'][number];

const ACCEPT = Object.keys(DOCUMENT_FORMATS)
  .map((extension) => `.${extension}`)
  .join();

function Standing({ status, embedded, passages }: Row): ReactNode {
  if (status === 'queued' && passages > 0) return <StatusBadge status="queued" label="Updating" />;
  if (status === 'ready') return <StatusBadge status="succeeded" label="Ready" />;
  if (status === 'reading') return <StatusBadge status="running" label="Reading" />;
  if (status === 'embedding')
    return <StatusBadge status="running" label={`Embedding ${Math.floor((100 * embedded) / passages)}%`} />;
  return <StatusBadge status={status} />;
}

const COLUMNS: Column<Row>[] = [
  {
    title: 'Document',
    cell: ({ name, status, error, unread, passages }) => (
      <>
        <RowLink to="." search={{ document: name }}>
          {name}
        </RowLink>
        {error && (
          <Text size="xs" textWrap="wrap" c={status === 'failed' ? 'var(--tone-bad)' : 'dimmed'}>
            {status !== 'failed' && 'The last try: '}
            {error}
            {status === 'failed' && passages > 0 && ' What was read before is still searched.'}
          </Text>
        )}
        {unread.length > 0 && (
          <Text size="xs" textWrap="wrap" c="var(--tone-attention)" lineClamp={2}>
            {unread.join(' ')}
          </Text>
        )}
      </>
    ),
  },
  { title: 'Status', width: 160, cell: Standing },
  {
    title: 'Passages',
    width: 100,
    align: 'right',
    optional: true,
    cell: ({ passages }) => formatCount(passages),
  },
  { title: 'Size', width: 100, align: 'right', optional: true, cell: ({ size }) => formatSize(size) },
  { title: 'Updated', width: 140, optional: true, cell: ({ updatedAt }) => <RelativeTime at={updatedAt} /> },
];

export function Documents({ item }: { item: Item<'collection'> }): ReactNode {
  const { document } = useSearch({ strict: false });
  const uploads = useUploads(item.name);
  return (
    <>
      {document ? (
        <DocumentText collection={item.name} name={document} />
      ) : (
        <List item={item} uploads={uploads} />
      )}
      <ReplaceDialog {...uploads} />
      <LeaveGuard isDirty={uploads.left > 0} />
    </>
  );
}

function List({ item, uploads }: { item: Item<'collection'>; uploads: Uploads }): ReactNode {
  const collection = item.name;
  const { documents = 0, passages = 0, openDocuments = 0, failedDocuments = 0 } = item.collection ?? {};
  const { q, after } = useSearch({ strict: false });
  const query = useLoad(DocumentsDocument, { collection, search: q, after });
  useLive(CollectionChangedDocument, () => [query, item].forEach(({ refresh }) => refresh()), { collection });
  const mayBuild = useHasRole('builder');
  const { upload, left, refusals } = uploads;
  const [deleting, setDeleting] = useState<string>();
  const actions: Column<Row> = {
    title: 'Actions',
    untitled: true,
    width: 64,
    cell: ({ name }) => (
      <ActionMenu of={name}>
        <Menu.Item leftSection={<Trash2 />} c="var(--tone-bad)" onClick={() => setDeleting(name)}>
          Delete
        </Menu.Item>
      </ActionMenu>
    ),
  };
  const empty = (
    <EmptyState icon={FileText} title={q ? 'No document matches' : 'No documents yet'}>
      {mayBuild ? `Drop ${FORMATS_IN_WORDS} files here, or a folder of them.` : 'A builder can upload some.'}
    </EmptyState>
  );
  const list = (
    <Stack gap="sm">
      <PagedList query={query} select={(data) => data.documents} empty={empty}>
        {(rows) => (
          <DataTable label="Documents" columns={mayBuild ? [...COLUMNS, actions] : COLUMNS} rows={rows} />
        )}
      </PagedList>
    </Stack>
  );
  return (
    <>
      <Group justify="space-between" gap="xs">
        <SearchBox label="Filter by name" />
        {mayBuild && (
          <Group gap="xs">
            {failedDocuments > 0 && (
              <Button
                variant="default"
                leftSection={<RotateCcw />}
                onClick={() =>
                  void client
                    .mutate({ mutation: RetryDocumentsDocument, variables: { collection } })
                    .catch(notifyError)
                }
              >
                Retry the failed
              </Button>
            )}
            <ChooseButton of="files" accept={ACCEPT} leftSection={<Upload />} onPick={upload}>
              Upload
            </ChooseButton>
          </Group>
        )}
      </Group>
      <Text size="sm" c="dimmed" role="status">
        {formatCount(documents, 'document')} in {formatCount(passages, 'passage')}
        {left > 0 && `, ${left} uploading`}
        {openDocuments > 0 && `, ${openDocuments} being ingested`}. {howSearched(item)}
      </Text>
      {refusals.length > 0 && (
        <Note tone="bad" role="alert" title="Not uploaded">
          {refusals.join('\n')}
        </Note>
      )}
      {mayBuild ? <DropArea onPick={upload}>{list}</DropArea> : list}
      {deleting && (
        <ConfirmDialog
          title={`Delete ${deleting}?`}
          confirmLabel="Delete"
          danger
          onConfirm={() => remove(DeleteDocumentDocument, { collection, name: deleting })}
          onClose={() => setDeleting(undefined)}
        >
          <Text size="sm">No search will find it from now on.</Text>
        </ConfirmDialog>
      )}
    </>
  );
}
