import { hasEnded, isNarrowed, type RunFilter, usesIndex } from '@forge/domain';
import { Text } from '@mantine/core';
import { useLocation } from '@tanstack/react-router';
import { Activity, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLive } from '../../api/live';
import { useLoad, useRefreshEvery } from '../../api/query';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { ButtonLink } from '../../ui/links';
import { PagedList } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { StatusBadge, statusOfRun } from '../../ui/status';
import { Elapsed, RelativeTime } from '../../ui/time';
import { BulkMenu } from './bulk/buttons';
import { RunCost } from './cost';
import { ExportButton } from './finding/export-button';
import { IndexingNote, RunsFrame } from './finding/frame';
import { RunLabels } from './finding/labels';
import { filtersIn } from './finding/params';
import { RunsChangedDocument, RunsDocument, type RunsQuery } from './list.generated';
import { OPEN_RUN_POLL_MS, TRIGGERS } from './words';

type Row = RunsQuery['runs']['nodes'][number];

const COLUMNS: Column<Row>[] = [
  {
    title: 'Run',
    cell: ({ id, name, title, ofDraft, waitingFor, error, trigger }) => (
      <>
        <RowLink to="/runs/$id" params={{ id }}>
          {title ?? name}
          {ofDraft && ' (draft)'}
        </RowLink>
        <Text size="xs" c="dimmed" truncate>
          {waitingFor[0]?.message ?? error?.message ?? TRIGGERS[trigger]}
        </Text>
      </>
    ),
  },
  { title: 'Status', width: 136, cell: (run) => <StatusBadge status={statusOfRun(run)} /> },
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

function LabelsCell({ labels }: Row): ReactNode {
  return <RunLabels labels={labels} within={filtersIn(useLocation().search)} most={3} />;
}

const LABELS: Column<Row> = { title: 'Labels', width: 220, cell: (run) => <LabelsCell {...run} /> };

/** Labels say more of a run than who started it, and there is not room for both. */
function columnsFor(rows: Row[]): Column<Row>[] {
  if (rows.every(({ labels }) => Object.keys(labels ?? {}).length === 0)) return COLUMNS;
  return COLUMNS.filter(({ title }) => title !== 'By').toSpliced(1, 0, LABELS);
}

function RunList({ filter }: { filter: RunFilter }): ReactNode {
  const { after } = useLocation().search;
  const query = useLoad(RunsDocument, { filter, after, usesIndex: usesIndex(filter) });
  useLive(RunsChangedDocument, query.refresh);
  const anyOpen = query.data?.runs.nodes.some((run) => !hasEnded(run.status)) ?? false;
  useRefreshEvery(anyOpen && OPEN_RUN_POLL_MS, query.refresh);

  const empty = isNarrowed(filter) ? (
    <EmptyState
      icon={SearchX}
      title="No run matches"
      action={
        <ButtonLink to="/runs" variant="default">
          Show all runs
        </ButtonLink>
      }
    >
      {filter.search && 'A search finds whole words, and a run must have them all. '}
      New ones appear here as they start.
    </EmptyState>
  ) : (
    <EmptyState
      icon={Activity}
      title="No runs yet"
      manual="guides/first-agent"
      action={<ButtonLink to="/workflows">Go to workflows</ButtonLink>}
    >
      Run an agent or a workflow, and follow it from here.
    </EmptyState>
  );
  return (
    <>
      {query.data?.indexingOldRuns && <IndexingNote />}
      <PagedList query={query} select={(data) => data.runs} empty={empty}>
        {(rows) => <DataTable label="Runs" columns={columnsFor(rows)} rows={rows} />}
      </PagedList>
    </>
  );
}

export function RunsPage(): ReactNode {
  return (
    <RunsFrame
      view="list"
      description="Every run that you can see, newest first."
      actions={(filter) => (
        <>
          <BulkMenu filter={filter} />
          <ExportButton filter={filter} />
        </>
      )}
    >
      {(filter) => <RunList filter={filter} />}
    </RunsFrame>
  );
}
