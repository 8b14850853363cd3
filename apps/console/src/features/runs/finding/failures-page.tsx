import { paramsOfFilter, type RunFilter } from '@forge/domain';
import { Text } from '@mantine/core';
import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLoad, useRefreshEvery } from '../../../api/query';
import { type Column, DataTable, RowLink } from '../../../ui/data-table';
import { formatCount } from '../../../ui/format';
import { EmptyState, ErrorNote } from '../../../ui/states';
import { Tag } from '../../../ui/status';
import { RelativeTime } from '../../../ui/time';
import { Unloaded } from '../../../ui/when-loaded';
import { RetryAllButton } from '../bulk/buttons';
import { FailureChart, FailurePlot } from './failure-plot';
import { FailureGroupsDocument, type FailureGroupsQuery } from './failures.generated';
import { IndexingNote, RunsFrame } from './frame';

/** Counting is too dear to do each time that a run moves. */
const REFRESH_MS = 10_000;

type Report = FailureGroupsQuery['failures'];
type Row = Omit<Report['groups'][number], 'filter'> &
  Pick<Report, 'since' | 'bucketMs'> & { id: string; filter: RunFilter };

const COLUMNS: Column<Row>[] = [
  {
    title: 'Where and why',
    cell: ({ name, title, stepId, code, pattern, message, count, filter }) => (
      <>
        <RowLink to="/runs" search={paramsOfFilter(filter)} title={message}>
          {title ?? name}
          {stepId && ` › ${stepId}`}
        </RowLink>{' '}
        <Text span size="xs" c="dimmed">
          {code}
        </Text>
        <Text size="xs" c="dimmed" lineClamp={2} style={{ whiteSpace: 'normal', overflowWrap: 'anywhere' }}>
          {count === 1 ? message : pattern}
        </Text>
      </>
    ),
  },
  {
    title: 'Open',
    width: 104,
    cell: ({ openCount }) =>
      openCount > 0 ? <Tag tone="bad">{formatCount(openCount)} open</Tag> : <Tag>None</Tag>,
  },
  { title: 'Failed', width: 80, align: 'right', cell: ({ count }) => formatCount(count) },
  {
    title: 'Over time',
    width: 180,
    optional: true,
    cell: ({ counts, since, bucketMs }) => <FailurePlot {...{ counts, since, bucketMs }} />,
  },
  { title: 'Last', width: 132, cell: ({ lastAt }) => <RelativeTime at={lastAt} /> },
  {
    title: 'Actions',
    untitled: true,
    width: 144,
    cell: ({ openCount, filter }) => openCount > 0 && <RetryAllButton filter={filter} />,
  },
];

const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);

function Groups({ report: { groups, groupCount, since, bucketMs } }: { report: Report }): ReactNode {
  if (!groups[0]) {
    return (
      <EmptyState icon={CircleCheck} title="No failed run matches">
        Choose a longer time, or fewer filters, to see earlier failures.
      </EmptyState>
    );
  }
  const counts = groups[0].counts.map((_, index) => sum(groups.map((group) => group.counts[index] ?? 0)));
  const open = sum(groups.map(({ openCount }) => openCount));
  const rows = groups.map((group) => ({
    ...group,
    id: group.key,
    filter: group.filter as RunFilter,
    since,
    bucketMs,
  }));
  return (
    <>
      <FailureChart
        {...{ counts, since, bucketMs }}
        summary={`${formatCount(sum(counts), 'failure')}, ${formatCount(open)} open`}
      />
      {groupCount > groups.length && (
        <Text size="sm" c="dimmed">
          These are the {groups.length} groups with the most open failures, of {formatCount(groupCount)}.
          Filter to see the others.
        </Text>
      )}
      <DataTable label="Groups of failures" columns={COLUMNS} rows={rows} />
    </>
  );
}

function Failures({ filter }: { filter: RunFilter }): ReactNode {
  const { data, error, refresh } = useLoad(FailureGroupsDocument, { filter }, { cache: false });
  useRefreshEvery(REFRESH_MS, refresh);
  if (!data) return <Unloaded error={error} refresh={refresh} />;
  return (
    <>
      <ErrorNote error={error} />
      {data.indexingOldRuns && <IndexingNote />}
      <Groups report={data.failures} />
    </>
  );
}

export function FailuresPage(): ReactNode {
  return (
    <RunsFrame view="failures" description="Failed runs by workflow, step and cause, the most open first.">
      {(filter) => <Failures filter={filter} />}
    </RunsFrame>
  );
}
