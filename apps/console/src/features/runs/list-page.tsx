import { hasEnded, RUN_STATUSES } from '@forge/domain';
import { Group, Select, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { Activity, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLive } from '../../api/live';
import { useLoad, useRefreshEvery } from '../../api/query';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { useSetFilters } from '../../ui/filters';
import { ButtonLink } from '../../ui/links';
import { Page } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { StatusBadge, STATUSES } from '../../ui/status';
import { Elapsed, RelativeTime } from '../../ui/time';
import { RunnablePicker } from '../definitions/runnable-picker';
import { RunCost } from './cost';
import { RunsChangedDocument, RunsDocument, type RunsQuery } from './list.generated';
import { OPEN_RUN_POLL_MS, TRIGGERS } from './words';

type Row = RunsQuery['runs']['nodes'][number];

const COLUMNS: Column<Row>[] = [
  {
    title: 'Run',
    cell: ({ id, name, title, waitingFor, error, trigger }) => (
      <>
        <RowLink to="/runs/$id" params={{ id }}>
          {title ?? name}
        </RowLink>
        <Text size="xs" c="dimmed" truncate>
          {waitingFor[0]?.message ?? error?.message ?? TRIGGERS[trigger]}
        </Text>
      </>
    ),
  },
  { title: 'Status', width: 136, cell: ({ status }) => <StatusBadge status={status} /> },
  { title: 'By', width: 130, optional: true, cell: ({ actor }) => actor.name },
  { title: 'Started', width: 140, cell: ({ createdAt }) => <RelativeTime at={createdAt} /> },
  {
    title: 'Duration',
    width: 100,
    optional: true,
    align: 'right',
    cell: ({ createdAt, endedAt }) => <Elapsed from={createdAt} to={endedAt} />,
  },
  { title: 'Cost', width: 136, optional: true, align: 'right', cell: RunCost },
];

export function RunsPage(): ReactNode {
  const { of, after, ...search } = useSearch({ from: '/app/runs' });
  const status = RUN_STATUSES.find((known) => known === search.status);
  const setFilters = useSetFilters();
  const query = useLoad(RunsDocument, { of, status, after });
  useLive(RunsChangedDocument, query.refresh);
  const anyOpen = query.data?.runs.nodes.some((run) => !hasEnded(run.status)) ?? false;
  useRefreshEvery(anyOpen && OPEN_RUN_POLL_MS, query.refresh);

  const filters = (
    <Group gap="xs" wrap="nowrap">
      <RunnablePicker
        aria-label="Agent or workflow"
        placeholder="Any agent or workflow"
        clearable
        value={of ?? null}
        onChange={(name) => setFilters({ of: name ?? undefined })}
      />
      <Select
        aria-label="Status"
        placeholder="Any status"
        clearable
        w={150}
        data={RUN_STATUSES.map((value) => ({ value, label: STATUSES[value].label }))}
        value={status ?? null}
        onChange={(value) => setFilters({ status: value ?? undefined })}
      />
    </Group>
  );
  const empty =
    of || status ? (
      <EmptyState
        icon={SearchX}
        title="No run matches"
        action={
          <ButtonLink to="/runs" variant="default">
            Show all runs
          </ButtonLink>
        }
      >
        New ones appear here as they start.
      </EmptyState>
    ) : (
      <EmptyState
        icon={Activity}
        title="No runs yet"
        action={<ButtonLink to="/workflows">Go to workflows</ButtonLink>}
      >
        Run an agent or a workflow, and follow it from here.
      </EmptyState>
    );
  return (
    <Page title="Runs" description="Every run that you can see, newest first." actions={filters}>
      <PagedList query={query} select={(data) => data.runs} empty={empty}>
        {(rows) => <DataTable label="Runs" columns={COLUMNS} rows={rows} />}
      </PagedList>
    </Page>
  );
}
