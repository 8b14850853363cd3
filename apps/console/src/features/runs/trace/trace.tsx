import { hasEnded } from '@forge/domain';
import { Group, Pagination, Text } from '@mantine/core';
import { useForceUpdate } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { useLoad, useRefreshEvery } from '../../../api/query';
import { formatCount, formatSpan } from '../../../ui/format';
import { Unloaded } from '../../../ui/when-loaded';
import { type Run, useRefreshOn } from '../live-run';
import { useGoTo, usePlace } from '../place';
import { VisitRows } from './rows';
import { AxisContext } from './span-row';
import { TraceVisitsDocument } from './trace.generated';
import classes from './trace.module.css';

const PAGE_SIZE = 50;

/** A waterfall of one page of visits, which is the page of the visit in the URL. Its bars fill that page's time. */
export function Trace({ run }: { run: Run }): ReactNode {
  const { visit = 1 } = usePlace();
  const goTo = useGoTo(run.id);
  const page = Math.ceil(Math.max(1, Math.min(visit, run.visitCount)) / PAGE_SIZE);
  const before = (page - 1) * PAGE_SIZE;
  const { data, error, refresh } = useLoad(
    TraceVisitsDocument,
    { id: run.id, first: PAGE_SIZE, after: String(before) },
    { cache: false },
  );
  useRefreshOn((event) => event.visit !== null && Math.ceil(event.visit / PAGE_SIZE) === page, refresh);
  // The bar of whatever is under way keeps growing.
  useRefreshEvery(!hasEnded(run.status) && 1000, useForceUpdate());
  if (!data) return <Unloaded error={error} refresh={refresh} />;

  const visits = data.run.visits.nodes;
  const timed = visits.flatMap(({ startedAt, endedAt }) =>
    startedAt ? [Date.parse(startedAt), endedAt ? Date.parse(endedAt) : Date.now()] : [],
  );
  const from = timed[0] ?? 0;
  const to = Math.max(from + 1, ...timed);
  return (
    <>
      <div className={classes.trace}>
        <div className={classes.axis}>
          <span>Step or call</span>
          <span className={classes.figure}>Cost</span>
          <span className={classes.figure}>Time</span>
          <div className={classes.ticks} aria-hidden>
            <span>0</span>
            <span>{formatSpan((to - from) / 2)}</span>
            <span>{formatSpan(to - from)}</span>
          </div>
        </div>
        <AxisContext value={{ from, to }}>
          <ul aria-label="Trace">
            <VisitRows visits={visits} pageRunId={run.id} depth={0} />
          </ul>
        </AxisContext>
      </div>
      {run.visitCount > PAGE_SIZE && (
        <Group justify="space-between" mt="xs">
          <Text size="xs" c="dimmed">
            Visits {formatCount(before + 1)} to {formatCount(Math.min(before + PAGE_SIZE, run.visitCount))} of{' '}
            {formatCount(run.visitCount)}
          </Text>
          <Pagination
            size="sm"
            total={Math.ceil(run.visitCount / PAGE_SIZE)}
            value={page}
            onChange={(chosen) => goTo({ visit: (chosen - 1) * PAGE_SIZE + 1 })}
            withControls={false}
          />
        </Group>
      )}
    </>
  );
}
