import { hasEnded, type Step } from '@forge/domain';
import { Skeleton, Text } from '@mantine/core';
import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useEffect, useRef } from 'react';
import { useLoad } from '../../api/query';
import { formatCount } from '../../ui/format';
import { StatusIcon } from '../../ui/status';
import { Elapsed } from '../../ui/time';
import { type Run, useRefreshOn } from './live-run';
import { PlaceLink } from './place';
import { VisitsDocument } from './run.generated';
import classes from './run.module.css';
import { stepHeading } from './step-words';

const ROW_HEIGHT = 48;
const PAGE_SIZE = 100;

interface Props {
  run: Run;
  steps: Map<string, Step>;
  /** 0 for none. */
  selected: number;
  following: boolean;
}

/** It draws and fetches only the visits that are in view, so a run of any length costs the same. */
export function VisitList({ run, steps, selected, following }: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: run.visitCount,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
    useFlushSync: false,
  });
  useEffect(() => void (selected > 0 && list.scrollToIndex(selected - 1)), [list, selected]);

  const numbers = list.getVirtualItems().map(({ index }) => index + 1);
  const pageOf = (number: number): number => Math.floor((number - 1) / PAGE_SIZE);
  return (
    <div className={classes.visits}>
      <div className={classes.visitsHead}>
        {formatCount(run.visitCount, 'visit')}
        {!following && !hasEnded(run.status) && (
          <PlaceLink runId={run.id} place={{}} className={classes.link}>
            Follow the run
          </PlaceLink>
        )}
      </div>
      <div ref={scroller} className={classes.scroller}>
        <ol aria-label="Visits" style={{ height: list.getTotalSize() }}>
          {[...new Set(numbers.map(pageOf))].map((page) => (
            <VisitPage
              key={page}
              run={run}
              steps={steps}
              selected={selected}
              page={page}
              numbers={numbers.filter((number) => pageOf(number) === page)}
            />
          ))}
        </ol>
      </div>
    </div>
  );
}

function VisitPage({
  run,
  steps,
  selected,
  page,
  numbers,
}: Omit<Props, 'following'> & { page: number; numbers: number[] }): ReactNode {
  const before = page * PAGE_SIZE;
  const { data, refresh } = useLoad(
    VisitsDocument,
    { id: run.id, first: PAGE_SIZE, after: String(before) },
    { cache: false },
  );
  useRefreshOn(({ visit }) => visit !== null && visit > before && visit <= before + PAGE_SIZE, refresh);

  return numbers.map((number) => {
    const visit = data?.run.visits.nodes.find((node) => node.number === number);
    return (
      <li
        key={number}
        aria-posinset={number}
        data-selected={number === selected || undefined}
        aria-setsize={run.visitCount}
        style={{ height: ROW_HEIGHT, top: (number - 1) * ROW_HEIGHT }}
      >
        <PlaceLink runId={run.id} place={{ visit: number }} className={classes.visit}>
          <span className={classes.quiet}>{number}</span>
          {visit ? (
            <>
              <StatusIcon status={visit.status} />
              <span className={classes.grow}>
                <Text size="sm" fw={500} lh={1.3} truncate>
                  {stepHeading(visit)}
                </Text>
                <Text size="xs" c="dimmed" lh={1.3} truncate>
                  {visit.undone
                    ? 'Undone'
                    : visit.attempt > 1
                      ? `Attempt ${visit.attempt}`
                      : steps.get(visit.stepId)?.description}
                </Text>
              </span>
              <span className={classes.quiet}>
                {visit.reused ? 'reused' : <Elapsed from={visit.startedAt} to={visit.endedAt} />}
              </span>
            </>
          ) : (
            <Skeleton height={12} opacity={0.5} />
          )}
        </PlaceLink>
      </li>
    );
  });
}
