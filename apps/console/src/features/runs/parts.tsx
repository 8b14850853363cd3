import { hasEnded } from '@forge/domain';
import { Group, Text } from '@mantine/core';
import { useDidUpdate } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { useLoad } from '../../api/query';
import { Labelled } from '../../ui/page';
import { ErrorNote, Loading } from '../../ui/states';
import { StatusBadge, StatusIcon, Tag } from '../../ui/status';
import { Elapsed } from '../../ui/time';
import { FeedContext, type Run, useRefreshOn, useRunFeed, type Visit } from './live-run';
import { PlaceLink } from './place';
import { RunDocument, VisitsDocument } from './run.generated';
import classes from './run.module.css';
import { stepHeading } from './step-words';

/** The latest ones. The rest of a long loop are on the canvas. */
const VISITS_SHOWN = 100;

/** Loads a block, a branch or a clean-up, and keeps what is drawn of it up to date. */
export function WithPart({
  id,
  onMoved,
  children,
}: {
  id: string;
  onMoved?: () => void;
  children: (part: Run) => ReactNode;
}): ReactNode {
  const { data, error, refresh } = useLoad(RunDocument, { id }, { cache: false });
  useDidUpdate(() => onMoved?.(), [data?.run.cursor]);
  if (!data)
    return (
      <div className={classes.rowBody}>{error ? <ErrorNote error={error} /> : <Loading rows={1} />}</div>
    );
  return (
    <Followed key={data.run.id} part={data.run} refresh={refresh}>
      {children(data.run)}
    </Followed>
  );
}

function Followed({
  part,
  refresh,
  children,
}: {
  part: Run;
  refresh: () => void;
  children: ReactNode;
}): ReactNode {
  return <FeedContext value={useRunFeed(part, refresh)}>{children}</FeedContext>;
}

/** A part's visits, each of which opens in the run's own list. */
export function PartVisits({ part }: { part: Run }): ReactNode {
  const after = String(Math.max(0, part.visitCount - VISITS_SHOWN));
  const { data, error, refresh } = useLoad(
    VisitsDocument,
    { id: part.id, first: VISITS_SHOWN, after },
    { cache: false },
  );
  useRefreshOn(({ type }) => type === 'step.status', refresh);
  useDidUpdate(refresh, [part.status]);
  return (
    <>
      <ErrorNote error={error} />
      {after !== '0' && <Text className={classes.partNote}>{after} earlier visits are not listed.</Text>}
      {part.visitCount === 0 && (
        <Text className={classes.partNote}>
          {hasEnded(part.status) ? 'No step was reached.' : 'No step has started yet.'}
        </Text>
      )}
      {data?.run.visits.nodes.map((visit) => (
        <PlaceLink
          key={visit.number}
          runId={part.id}
          place={{ visit: visit.number, step: visit.stepId }}
          className={classes.rowHead}
        >
          <StatusIcon status={visit.status} />
          <Text span size="sm" truncate className={classes.grow}>
            {stepHeading(visit)}
          </Text>
          {visit.undone && <Tag tone="attention">Undone</Tag>}
          <span className={classes.quiet}>
            {visit.reused ? 'reused' : <Elapsed from={visit.startedAt} to={visit.endedAt} />}
          </span>
        </PlaceLink>
      ))}
    </>
  );
}

/** The block of a visit, or its branches side by side. */
export function Parts({ visit, calls }: { visit: Visit; calls: Visit['calls']['nodes'] }): ReactNode {
  const isBlock = calls[0]?.purpose === 'block';
  return (
    <Labelled label={isBlock ? 'Its steps' : 'Branches'}>
      <div className={classes.parts}>
        {calls.map(
          ({ id, name, attempt, childRun }) =>
            childRun && (
              <div
                key={id}
                role="group"
                aria-label={isBlock ? 'Block' : `Branch ${name}`}
                className={classes.rows}
              >
                <WithPart id={childRun.id}>
                  {(part) => (
                    <>
                      {(!isBlock || visit.attempt > 1) && (
                        <Group gap="xs" className={classes.partHead}>
                          <Text size="sm" fw={600} truncate className={classes.grow}>
                            {name}
                          </Text>
                          {visit.attempt > 1 && <Tag>Attempt {attempt}</Tag>}
                          <StatusBadge status={part.status} />
                        </Group>
                      )}
                      <PartVisits part={part} />
                    </>
                  )}
                </WithPart>
              </div>
            ),
        )}
      </div>
    </Labelled>
  );
}
