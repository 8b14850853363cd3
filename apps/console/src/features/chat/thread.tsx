import { hasEnded, type Json, type PageContext } from '@forge/domain';
import { Button, Group, Stack, Text } from '@mantine/core';
import { useDidUpdate } from '@mantine/hooks';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../api/query';
import { formatCost } from '../../ui/format';
import { TextLink } from '../../ui/links';
import { LongText } from '../../ui/long-text';
import { Markdown } from '../../ui/markdown';
import { ErrorNote, Loading } from '../../ui/states';
import { StatusIcon } from '../../ui/status';
import { Elapsed, RelativeTime } from '../../ui/time';
import { Value } from '../../ui/value';
import { Outcome } from '../approvals/outcome';
import { PendingApprovals } from '../approvals/pending-approvals';
import { Sources } from '../knowledge/passages';
import { FileList } from '../runs/files/file-list';
import { FeedContext, useRunFeed } from '../runs/live-run';
import { Standing } from '../runs/summary';
import { Activity } from './activity';
import { TurnDocument, type TurnQuery, TurnsDocument } from './chat.generated';
import classes from './chat.module.css';

interface TurnsProps {
  conversationId: string;
  /** When it changes, there is a new message. */
  lastId?: string | undefined;
  after?: string | null;
  namesSteps: boolean;
}

/** A page of messages, under the pages before it. Each of those starts where this one now ends, so none is missed. */
export function Turns({ conversationId, lastId, after, namesSteps }: TurnsProps): ReactNode {
  const { data, error, refresh } = useLoad(TurnsDocument, { id: conversationId, after }, { cache: false });
  useDidUpdate(refresh, [lastId]);
  const [showsEarlier, setShowsEarlier] = useState(false);
  if (!data) return error ? <ErrorNote error={error} /> : <Loading rows={2} />;
  const { nodes, pageInfo } = data.runs;
  return (
    <>
      {pageInfo.hasNextPage &&
        (showsEarlier ? (
          <Turns conversationId={conversationId} after={pageInfo.endCursor} namesSteps={namesSteps} />
        ) : (
          <Button variant="default" size="xs" mx="auto" onClick={() => setShowsEarlier(true)}>
            Show earlier messages
          </Button>
        ))}
      {nodes.toReversed().map(({ id }) => (
        <Turn key={id} id={id} namesSteps={namesSteps} />
      ))}
    </>
  );
}

function Turn({ id, namesSteps }: { id: string; namesSteps: boolean }): ReactNode {
  const { data, error, refresh } = useLoad(TurnDocument, { id }, { cache: false });
  if (!data) return error ? <ErrorNote error={error} /> : <Loading rows={1} />;
  return <Exchange {...data} refresh={refresh} namesSteps={namesSteps} />;
}

/** A message, and the run that answers it. */
function Exchange({
  run,
  approvals,
  refresh,
  namesSteps,
}: TurnQuery & { refresh: () => void; namesSteps: boolean }): ReactNode {
  const feed = useRunFeed(run, refresh);
  const { id, status, input, output, files, createdAt, endedAt, costUsd } = run;
  const ended = hasEnded(status);
  // A card says for itself whom it waits for.
  const otherWaits = run.waitingFor.filter(({ kind }) => kind !== 'approval');
  return (
    <FeedContext value={feed}>
      <div
        role="group"
        aria-label={`Message from ${run.trigger === 'embed' ? 'a visitor' : run.actor.name}`}
        className={classes.said}
      >
        <LongText text={typeof input === 'string' ? input : JSON.stringify(input)} />
        {run.context && <Text size="xs">With {(run.context as unknown as PageContext).label}</Text>}
      </div>
      <Stack role="group" aria-label={`Answer from ${run.title ?? run.name}`} aria-busy={!ended} gap="xs">
        <Activity run={run} namesSteps={namesSteps} />
        {approvals.nodes.toReversed().map((approval) => (
          <Outcome key={approval.id} approval={approval}>
            {' · '}
            <TextLink
              to="/inbox/$id"
              params={{ id: approval.id }}
              search={{ show: 'past' }}
              underline="always"
              c="inherit"
            >
              {approval.summary}
            </TextLink>
          </Outcome>
        ))}
        {!ended && <PendingApprovals runId={id} />}
        <Standing run={{ ...run, waitingFor: otherWaits }} />
        {status === 'succeeded' && <Answer value={output} />}
        {status === 'succeeded' && <Sources sources={run.sources} />}
        {files.length > 0 && <FileList files={files} />}
        <Group gap={6} wrap="nowrap" fz="xs" c="dimmed">
          {!ended && <StatusIcon status={status} />}
          <span>
            <RelativeTime at={createdAt} /> · <Elapsed from={createdAt} to={endedAt} />
            {costUsd !== 0 && ` · cost ${formatCost(costUsd)}`} ·{' '}
            <TextLink to="/runs/$id" params={{ id }} underline="always" c="inherit">
              Open the run
            </TextLink>
          </span>
        </Group>
      </Stack>
    </FeedContext>
  );
}

function Answer({ value }: { value: Json }): ReactNode {
  if (value === null || value === '') {
    return (
      <Text size="sm" c="dimmed">
        It finished with nothing to say.
      </Text>
    );
  }
  return (
    <div role="group" aria-label="Reply">
      {typeof value === 'string' ? <Markdown text={value} /> : <Value value={value} />}
    </div>
  );
}
