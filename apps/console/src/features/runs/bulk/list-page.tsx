import { describeFilter, type JsonObject } from '@forge/domain';
import { Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { Layers } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLoad, useRefreshEvery } from '../../../api/query';
import { type Column, DataTable, RowLink } from '../../../ui/data-table';
import { formatCount } from '../../../ui/format';
import { ButtonLink, TextLink } from '../../../ui/links';
import { Page } from '../../../ui/page';
import { PagedList } from '../../../ui/paged-list';
import { EmptyState } from '../../../ui/states';
import { RelativeTime } from '../../../ui/time';
import { type BulkOperationFragment, BulkOperationsDocument } from './bulk.generated';
import { ACTIONS, BulkBadge, LOOK_AGAIN_MS } from './words';

const COLUMNS: Column<BulkOperationFragment>[] = [
  {
    title: 'Operation',
    cell: ({ id, action, filter }) => (
      <>
        <RowLink to="/runs/bulk/$id" params={{ id }}>
          {ACTIONS[action].title}
        </RowLink>
        <Text size="xs" c="dimmed" truncate>
          {describeFilter(filter as JsonObject)}
        </Text>
      </>
    ),
  },
  { title: 'Status', width: 136, cell: ({ status }) => <BulkBadge status={status} /> },
  {
    title: 'Runs done',
    width: 150,
    cell: ({ counts }) => `${formatCount(counts.done)} of ${formatCount(counts.total)}`,
  },
  { title: 'By', width: 130, optional: true, cell: ({ actor }) => actor.name },
  {
    title: 'Started',
    width: 140,
    optional: true,
    cell: ({ startedAt }) => startedAt && <RelativeTime at={startedAt} />,
  },
];

export function BulkListPage(): ReactNode {
  const { after } = useSearch({ from: '/app/runs/bulk' });
  const query = useLoad(BulkOperationsDocument, { after });
  const anyRunning = query.data?.bulkOperations.nodes.some(({ status }) => status === 'running') ?? false;
  useRefreshEvery(anyRunning && 3 * LOOK_AGAIN_MS, query.refresh);
  const empty = (
    <EmptyState
      icon={Layers}
      title="No bulk operations yet"
      action={<ButtonLink to="/runs">Go to runs</ButtonLink>}
    >
      Filter the runs, and then retry or cancel all that match.
    </EmptyState>
  );
  return (
    <Page
      title="Bulk operations"
      parent={<TextLink to="/runs">Runs</TextLink>}
      description="Retries and cancellations of many runs, newest first."
    >
      <PagedList query={query} select={(data) => data.bulkOperations} empty={empty}>
        {(rows) => <DataTable label="Bulk operations" columns={COLUMNS} rows={rows} />}
      </PagedList>
    </Page>
  );
}
