import { hasEnded, RUN_STATUSES } from '@forge/domain';
import { Code, SegmentedControl, Stack, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { Radar, ServerOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { useSetFilters } from '../../ui/filters';
import { formatCount } from '../../ui/format';
import { Page } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { MovingRows } from '../../ui/steady';
import { EmptyState, Note } from '../../ui/states';
import { StatusBadge, statusOfRun } from '../../ui/status';
import { Elapsed, RelativeTime } from '../../ui/time';
import { RunCost } from '../runs/cost';
import { RunLabels } from '../runs/finding/labels';
import { RunsChangedDocument } from '../runs/list.generated';
import { formatTokens } from '../runs/words';
import { LiveRunCard, Purpose } from './live-run-card';
import { type LiveRunFragment, MissionRunsDocument, RunsProgressedDocument } from './mission.generated';

const TABS = [
  { value: 'live', label: 'Live' },
  { value: 'history', label: 'History' },
];

const HISTORY: Column<LiveRunFragment>[] = [
  {
    title: 'Run',
    cell: (run) => (
      <>
        <RowLink to="/runs/$id" params={{ id: run.id }}>
          {run.title ?? run.name}
          {run.ofDraft && ' (draft)'}
        </RowLink>
        <Text size="xs" c="dimmed" truncate>
          <Purpose run={run} />
          {run.error && ` · ${run.error.message}`}
        </Text>
        <RunLabels labels={run.labels} most={3} />
      </>
    ),
  },
  { title: 'Status', width: 136, cell: (run) => <StatusBadge status={statusOfRun(run)} /> },
  {
    title: 'Ended',
    width: 130,
    cell: ({ endedAt }) => endedAt && <RelativeTime at={endedAt} />,
  },
  {
    title: 'Took',
    width: 90,
    optional: true,
    align: 'right',
    cell: ({ createdAt, endedAt }) => <Elapsed from={createdAt} to={endedAt} />,
  },
  { title: 'Tokens', width: 160, optional: true, align: 'right', cell: formatTokens },
  { title: 'Cost', width: 136, optional: true, align: 'right', cell: RunCost },
];

export function MissionPage(): ReactNode {
  const isLive = useSearch({ from: '/app/mission-control' }).show !== 'history';
  const setFilters = useSetFilters();
  const tabs = (
    <SegmentedControl
      aria-label="Show"
      data={TABS}
      value={isLive ? 'live' : 'history'}
      onChange={(show) => setFilters({ show: show === 'live' ? undefined : show })}
    />
  );
  return (
    <Page
      title="Mission Control"
      description="Every run that is under way, whatever started it."
      actions={tabs}
    >
      <Runs key={String(isLive)} isLive={isLive} />
    </Page>
  );
}

function Runs({ isLive }: { isLive: boolean }): ReactNode {
  const { after } = useSearch({ from: '/app/mission-control' });
  const status = RUN_STATUSES.filter((each) => hasEnded(each) !== isLive);
  const query = useLoad(MissionRunsDocument, { status, isLive, after });
  useLive(RunsProgressedDocument, query.refresh);
  // A run can begin and end between two looks at those that are open.
  useLive(RunsChangedDocument, query.refresh);
  const empty = (
    <EmptyState icon={Radar} title={isLive ? 'Nothing is running' : 'No run has ended yet'}>
      Assign an issue to an agent, or start a run, and follow it from here.
    </EmptyState>
  );
  return (
    <>
      {query.data?.workersAlive === 0 && (
        <Note tone="bad" role="alert" icon={ServerOff} title="No worker is polling">
          Runs are safe, and go on once one is started with <Code>forge worker</Code>.
        </Note>
      )}
      <PagedList query={query} select={(data) => data.runs} empty={empty}>
        {(rows) =>
          isLive ? (
            <Stack gap="xs">
              <Text size="sm" c="dimmed">
                {formatCount(query.data?.runs.total ?? rows.length, 'run')} under way. Those that need a
                person come first, by the nearest deadline.
              </Text>
              <MovingRows rows={rows}>
                {(run) => (
                  <LiveRunCard
                    run={run}
                    underAnother={rows.some(({ id }) => id === run.parentId)}
                    onStopped={query.refresh}
                  />
                )}
              </MovingRows>
            </Stack>
          ) : (
            <DataTable label="Ended runs" columns={HISTORY} rows={rows} />
          )
        }
      </PagedList>
    </>
  );
}
