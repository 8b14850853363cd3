import { hasEnded, type RunStatus } from '@forge/domain';
import { useDidUpdate } from '@mantine/hooks';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { readError } from '../../../api/errors';
import { useLoad, useRefreshEvery } from '../../../api/query';
import { formatCount } from '../../../ui/format';
import { CALL_ICONS } from '../calls';
import { PlaceLink } from '../place';
import { stepHeading } from '../step-words';
import { RemarkRow, SpanRow } from './span-row';
import { TraceItemsDocument, type TraceVisitFragment, TraceVisitsDocument } from './trace.generated';

/** Of a fan-out's items, or a child's visits. The rest are a link away. */
const NESTED_ROWS = 25;
/** Each open child costs a request, so they start shut where there are more. */
const OPEN_CHILDREN = 8;
/** A child's events are not in the log that the page follows. */
const NESTED_POLL_MS = 2000;

interface Props {
  visits: TraceVisitFragment[];
  /** The run whose page this is. */
  pageRunId: string;
  depth: number;
}

function VisitLink({
  visit,
  pageRunId,
  children,
}: {
  visit: TraceVisitFragment;
  pageRunId: string;
  children: ReactNode;
}): ReactNode {
  const { runId, number, item } = visit;
  return runId === pageRunId ? (
    <PlaceLink runId={runId} place={{ view: 'list', visit: number, item: item ?? undefined }}>
      {children}
    </PlaceLink>
  ) : (
    <Link
      to="/runs/$id"
      params={{ id: runId }}
      search={{ visit: String(number), item: item?.toString() }}
      preload={false}
    >
      {children}
    </Link>
  );
}

export function VisitRows({ visits, pageRunId, depth }: Props): ReactNode {
  const childRuns = visits.flatMap(({ calls }) => calls.nodes.filter((call) => call.childRun)).length;
  const opensChildren = depth === 0 && childRuns <= OPEN_CHILDREN;
  return visits.map((visit) => {
    const { id, item, reused, calls, itemCounts } = visit;
    const name = item === null ? stepHeading(visit) : `Item ${item + 1}`;
    const items = itemCounts.reduce((sum, { count }) => sum + count, 0);
    const link = (text: string): ReactNode => (
      <VisitLink visit={visit} pageRunId={pageRunId}>
        {text}
      </VisitLink>
    );
    const remark = reused ? ' (reused)' : items > 0 ? ` (${formatCount(items, 'item')})` : '';
    return (
      <SpanRow
        key={id}
        span={visit}
        depth={depth}
        name={name}
        link={link(name + remark)}
        startsOpen={items === 0 && item === null}
      >
        {items + calls.nodes.length > 0 && (
          <>
            {items > 0 && <ItemRows visit={visit} count={items} pageRunId={pageRunId} depth={depth + 1} />}
            {calls.nodes.map(({ childRun, ...call }) => (
              <SpanRow
                key={call.id}
                span={{ ...call, costUsd: childRun?.costUsd ?? call.costUsd }}
                depth={depth + 1}
                icon={CALL_ICONS[call.kind]}
                name={call.name}
                link={link(call.name)}
                startsOpen={opensChildren}
              >
                {childRun && <ChildRows run={childRun} pageRunId={pageRunId} depth={depth + 2} />}
              </SpanRow>
            ))}
            {calls.pageInfo.hasNextPage && (
              <RemarkRow depth={depth + 1}>{link('See its later calls')}</RemarkRow>
            )}
          </>
        )}
      </SpanRow>
    );
  });
}

function useRefreshWhile(status: RunStatus, refresh: () => void): void {
  useRefreshEvery(!hasEnded(status) && NESTED_POLL_MS, refresh);
  useDidUpdate(refresh, [status]);
}

function Unloaded({ depth, error }: { depth: number; error: unknown }): ReactNode {
  return <RemarkRow depth={depth}>{error ? readError(error).message : 'Loading'}</RemarkRow>;
}

function ItemRows({
  visit,
  count,
  ...rest
}: Omit<Props, 'visits'> & { visit: TraceVisitFragment; count: number }): ReactNode {
  const variables = { id: visit.runId, number: visit.number, first: NESTED_ROWS };
  const { data, error, refresh } = useLoad(TraceItemsDocument, variables, { cache: false });
  useRefreshWhile(visit.status, refresh);
  if (!data?.run.visit) return <Unloaded depth={rest.depth} error={error} />;
  return (
    <>
      <VisitRows visits={data.run.visit.items.nodes} {...rest} />
      {count > NESTED_ROWS && (
        <RemarkRow depth={rest.depth}>
          <VisitLink visit={visit} pageRunId={rest.pageRunId}>
            See all {formatCount(count, 'item')}
          </VisitLink>
        </RemarkRow>
      )}
    </>
  );
}

function ChildRows({
  run,
  ...rest
}: Omit<Props, 'visits'> & { run: { id: string; status: RunStatus } }): ReactNode {
  const { data, error, refresh } = useLoad(
    TraceVisitsDocument,
    { id: run.id, first: NESTED_ROWS },
    { cache: false },
  );
  useRefreshWhile(run.status, refresh);
  if (!data) return <Unloaded depth={rest.depth} error={error} />;
  return (
    <>
      <VisitRows visits={data.run.visits.nodes} {...rest} />
      {data.run.visitCount > NESTED_ROWS && (
        <RemarkRow depth={rest.depth}>
          <Link to="/runs/$id" params={{ id: run.id }} search={{ view: 'trace' }}>
            See all {formatCount(data.run.visitCount, 'visit')}
          </Link>
        </RemarkRow>
      )}
    </>
  );
}
