import type { BulkState } from '@forge/domain';
import { Stack, Tabs, Text } from '@mantine/core';
import { useDidUpdate } from '@mantine/hooks';
import { useSearch } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useLoad } from '../../../api/query';
import { type Column, DataTable } from '../../../ui/data-table';
import { useSetFilters } from '../../../ui/filters';
import { formatCount } from '../../../ui/format';
import { TextLink } from '../../../ui/links';
import { PagedList } from '../../../ui/paged-list';
import { StatusBadge } from '../../../ui/status';
import { RelativeTime } from '../../../ui/time';
import { RunLabels } from '../finding/labels';
import { SideEffects } from '../side-effects';
import { type BulkOperationFragment, BulkRunsDocument, type BulkRunsQuery } from './bulk.generated';
import { ACTIONS } from './words';

type Row = BulkRunsQuery['bulkOperation']['runs']['nodes'][number] & { id: string };

const RUN: Column<Row> = {
  title: 'Run',
  width: 260,
  cell: ({ id, run }) => (
    <>
      <TextLink to="/runs/$id" params={{ id }}>
        {run?.title ?? run?.name ?? id}
      </TextLink>
      <Text size="xs" c="dimmed" truncate>
        {run && <RelativeTime at={run.createdAt} />}
      </Text>
      {run && <RunLabels labels={run.labels} most={3} />}
    </>
  ),
};
const ERROR: Column<Row> = {
  title: 'Its error',
  optional: true,
  cell: ({ run }) => (
    <Text size="sm" truncate>
      {run?.error?.message}
    </Text>
  ),
};
const STATUS: Column<Row> = {
  title: 'Status',
  cell: ({ run }) => run && <StatusBadge status={run.status} />,
};
const REASON: Column<Row> = { title: 'Why', cell: ({ reason }) => reason };
const CALLS: Column<Row> = {
  title: 'What it could repeat',
  cell: ({ reason, sideEffects }) => (
    <Stack gap={6}>
      <Text size="xs" c="dimmed">
        {reason}
      </Text>
      <SideEffects effects={sideEffects ?? []} />
    </Stack>
  ),
};
const RETRY: Column<Row> = {
  title: 'Its retry',
  width: 150,
  cell: ({ retry }) =>
    retry && (
      <TextLink to="/runs/$id" params={{ id: retry.id }}>
        <StatusBadge status={retry.status} />
      </TextLink>
    ),
};

interface View {
  state: Exclude<BulkState, 'unchecked'>;
  label: string;
  columns: Column<Row>[];
}

/** Those that need a look come first. */
function viewsOf({ action, status, startedAt }: BulkOperationFragment): View[] {
  const plain = [RUN, action === 'retry' ? ERROR : STATUS];
  const left = !startedAt ? 'Ready' : status === 'stopped' ? 'Not reached' : 'To go';
  return [
    { state: 'risky', label: 'Could repeat a call', columns: [RUN, CALLS] },
    { state: 'heldBack', label: 'Held back', columns: [RUN, CALLS] },
    { state: 'done', label: ACTIONS[action].done, columns: action === 'retry' ? [...plain, RETRY] : plain },
    { state: 'ready', label: left, columns: plain },
    { state: 'skipped', label: 'Skipped', columns: [RUN, REASON] },
  ];
}

/** The operation's runs, a tab for each state that has any. */
export function BulkRuns({ operation }: { operation: BulkOperationFragment }): ReactNode {
  const { show } = useSearch({ from: '/app/runs/bulk/$id' });
  const setFilters = useSetFilters();
  const views = viewsOf(operation).filter(({ state }) => operation.counts[state] > 0);
  const view = views.find(({ state }) => state === show) ?? views[0];
  if (!view) return null;
  return (
    <Tabs value={view.state} onChange={(state) => setFilters({ show: state ?? undefined })}>
      <Tabs.List mb="sm">
        {views.map(({ state, label }) => (
          <Tabs.Tab key={state} value={state}>
            {label} ({formatCount(operation.counts[state])})
          </Tabs.Tab>
        ))}
      </Tabs.List>
      <Tabs.Panel value={view.state}>
        <Stack gap="sm">
          <RunsInState key={view.state} operation={operation} view={view} />
        </Stack>
      </Tabs.Panel>
    </Tabs>
  );
}

function RunsInState({
  operation: { id, counts },
  view,
}: {
  operation: BulkOperationFragment;
  view: View;
}): ReactNode {
  const { after } = useSearch({ from: '/app/runs/bulk/$id' });
  const query = useLoad(BulkRunsDocument, { id, state: [view.state], after }, { cache: false });
  useDidUpdate(query.refresh, [JSON.stringify(counts)]);
  return (
    <PagedList
      query={query}
      select={(data) => data.bulkOperation.runs}
      empty={<Text c="dimmed">None on this page.</Text>}
    >
      {(rows) => (
        <DataTable
          label={view.label}
          columns={view.columns}
          rows={rows.map((row) => ({ ...row, id: row.runId }))}
        />
      )}
    </PagedList>
  );
}
