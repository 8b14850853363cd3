import { hasEnded, isOpenCall, isReplyKind, isStoppedCall } from '@forge/domain';
import { Group } from '@mantine/core';
import { Fragment, type ReactNode } from 'react';
import { useLoad } from '../../api/query';
import { formatCount } from '../../ui/format';
import { TextLink } from '../../ui/links';
import { ErrorNote } from '../../ui/states';
import { StatusIcon } from '../../ui/status';
import { Call, Reply } from '../runs/calls';
import { type Run, useRefreshOn } from '../runs/live-run';
import type { CallHeadFragment } from '../runs/run.generated';
import shared from '../runs/run.module.css';
import { stepHeading } from '../runs/step-words';
import { TurnVisitsDocument } from './chat.generated';

/** The earlier ones are on the run's page. */
const LAST_VISITS = 8;

const isReply = ({ kind, purpose }: CallHeadFragment): boolean => isReplyKind(kind) && purpose === 'turn';

/** Of the replies that were stopped only the last is shown, as a later attempt replaces half an answer. */
function shownReplies(calls: CallHeadFragment[]): CallHeadFragment[] {
  return calls
    .filter(isReply)
    .filter(
      ({ status }, index, replies) =>
        status === 'succeeded' ||
        isOpenCall(status) ||
        (isStoppedCall(status) && index === replies.length - 1),
    );
}

/** A runtime's turn is recorded before the tools that it uses, but its reply reads best after them. */
const inReadingOrder = (calls: CallHeadFragment[]): CallHeadFragment[] =>
  calls.toSorted((a, b) => Number(a.kind === 'runtime') - Number(b.kind === 'runtime'));

/** How a reply comes about: its steps, their tool calls, and what the model says in the latest step. */
export function Activity({ run, namesSteps }: { run: Run; namesSteps: boolean }): ReactNode {
  const skipped = Math.max(0, run.visitCount - LAST_VISITS);
  const { data, error, refresh } = useLoad(
    TurnVisitsDocument,
    { id: run.id, first: LAST_VISITS, after: String(skipped) },
    { cache: false },
  );
  useRefreshOn(({ visit }) => visit !== null, refresh);
  if (!data) return <ErrorNote error={error} />;
  const visits = data.run.visits.nodes;
  const linkTo = (visit: number, text: string): ReactNode => (
    <TextLink
      to="/runs/$id"
      params={{ id: run.id }}
      search={{ visit: String(visit) }}
      c="dimmed"
      fz="xs"
      fw={500}
    >
      {text}
    </TextLink>
  );
  return (
    <>
      {skipped > 0 && linkTo(skipped, formatCount(skipped, 'earlier step'))}
      {visits.map((visit) => {
        const { nodes: calls, pageInfo } = visit.calls;
        const said = visit === visits.at(-1) ? shownReplies(calls) : [];
        // The last thing said is the run's output, which the turn shows.
        if (run.status === 'succeeded' && !pageInfo.hasNextPage) said.pop();
        return (
          <Fragment key={visit.number}>
            {namesSteps && (
              <Group gap={6} fz="xs">
                <StatusIcon status={visit.status} />
                {linkTo(visit.number, stepHeading(visit))}
              </Group>
            )}
            {inReadingOrder(calls).map((call) =>
              isReplyKind(call.kind) ? (
                said.includes(call) && <Reply key={call.id} visit={visit} call={call} />
              ) : (
                <div key={call.id} className={shared.rows}>
                  <Call visit={visit} call={call} startsOpen={false} />
                </div>
              ),
            )}
            {pageInfo.hasNextPage &&
              linkTo(visit.number, hasEnded(visit.status) ? 'See its later calls' : 'Follow its later calls')}
          </Fragment>
        );
      })}
    </>
  );
}
