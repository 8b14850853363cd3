import { type IssueStatus, OPEN_ISSUE_STATUSES } from '@forge/domain';
import { Button, Group, SegmentedControl } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useSearch } from '@tanstack/react-router';
import { CircleDot, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { SearchBox, useSetFilters } from '../../ui/filters';
import { Page } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { RelativeTime } from '../../ui/time';
import { IssueDialog } from './issue-dialog';
import { type IssueHeadFragment, IssuesChangedDocument, IssuesDocument } from './issues.generated';
import { IssueStatusTag, PRIORITY_NAMES } from './words';

const VIEWS: { value: string; label: string; status?: IssueStatus[]; mine?: boolean }[] = [
  { value: 'open', label: 'Open', status: [...OPEN_ISSUE_STATUSES] },
  { value: 'mine', label: 'Mine', status: [...OPEN_ISSUE_STATUSES], mine: true },
  { value: 'closed', label: 'Closed', status: ['done', 'cancelled'] },
  { value: 'all', label: 'All' },
];

const COLUMNS: Column<IssueHeadFragment>[] = [
  {
    title: 'Issue',
    cell: ({ id, number, title }) => (
      <RowLink to="/issues/$id" params={{ id }}>
        #{number} {title}
      </RowLink>
    ),
  },
  { title: 'Status', width: 130, cell: ({ status }) => <IssueStatusTag status={status} /> },
  { title: 'Priority', width: 100, cell: ({ priority }) => PRIORITY_NAMES[priority] },
  { title: 'Assignee', width: 170, cell: ({ assignee }) => assignee?.name ?? '–' },
  { title: 'Updated', width: 140, cell: ({ updatedAt }) => <RelativeTime at={updatedAt} /> },
];

export function IssuesPage(): ReactNode {
  const { show, q, after } = useSearch({ from: '/app/issues' });
  const view = VIEWS.find(({ value }) => value === show) ?? VIEWS[0];
  const query = useLoad(IssuesDocument, { status: view?.status, mine: view?.mine, search: q, after });
  useLive(IssuesChangedDocument, query.refresh);
  const setFilters = useSetFilters();
  const [filing, { open, close }] = useDisclosure();
  const empty = (
    <EmptyState
      icon={CircleDot}
      title={q || show ? 'No issue matches' : 'No open issues'}
      manual="reference/issues"
    >
      File one and assign it to an agent, which starts on it at once.
    </EmptyState>
  );
  return (
    <Page
      title="Issues"
      actions={
        useHasRole('member') && (
          <Button leftSection={<Plus />} onClick={open}>
            New issue
          </Button>
        )
      }
    >
      <Group justify="space-between" gap="xs">
        <SearchBox label="Search issues" />
        <SegmentedControl
          aria-label="Show"
          data={VIEWS.map(({ value, label }) => ({ value, label }))}
          value={view?.value}
          onChange={(value) => setFilters({ show: value === 'open' ? undefined : value })}
        />
      </Group>
      <PagedList query={query} select={(data) => data.issues} empty={empty}>
        {(rows) => <DataTable label="Issues" columns={COLUMNS} rows={rows} />}
      </PagedList>
      {filing && <IssueDialog onClose={close} />}
    </Page>
  );
}
