import { COPILOT, hasEnded, type Json, type PageContext } from '@forge/domain';
import { Button, Divider, Group, Stack, Text } from '@mantine/core';
import { useDidUpdate } from '@mantine/hooks';
import { Fragment, type ReactNode, useState } from 'react';
import { useLoad } from '../../api/query';
import { TextLink } from '../../ui/links';
import { LongText } from '../../ui/long-text';
import { Markdown } from '../../ui/markdown';
import { ErrorNote, Loading, Note } from '../../ui/states';
import { StatusIcon } from '../../ui/status';
import { Elapsed, RelativeTime } from '../../ui/time';
import { Value } from '../../ui/value';
import { InChat } from '../approvals/kinds';
import { Outcome } from '../approvals/outcome';
import { PendingApprovals } from '../approvals/pending-approvals';
import { OutcomeCard } from '../forge/card';
import { Sources } from '../knowledge/passages';
import { RunCost } from '../runs/cost';
import { FileList } from '../runs/files/file-list';
import { FeedContext, useRunFeed } from '../runs/live-run';
import { CutReply } from '../runs/model-call';
import { Standing } from '../runs/standing';
import { Activity } from './activity';
import { TurnDocument, type TurnQuery, TurnsDocument } from './chat.generated';
import classes from './chat.module.css';

interface TurnsProps {
  conversationId: string;
  /** When it changes, there is a new message. */
  lastId?: string | undefined;
  after?: string | null;
  namesSteps: boolean;
  /** It is a conversation with Forge, in which agents can answer too. */
  inForge?: boolean;
  /** Who answers the message after this page's last. */
  followedBy?: Speaker | undefined;
}

type Speaker = { name: string; title: string | null };

/** A page of messages, under the pages before it. Each of those starts where this one now ends, so none is missed. */
export function Turns({ lastId, after, followedBy, ...thread }: TurnsProps): ReactNode {
  const { conversationId, namesSteps, inForge = false } = thread;
  const { data, error, refresh } = useLoad(
    TurnsDocument,
    { ...(inForge ? { threadId: conversationId } : { conversationId }), after },
    { cache: false },
  );
  useDidUpdate(refresh, [lastId]);
  const [showsEarlier, setShowsEarlier] = useState(false);
  if (!data) return error ? <ErrorNote error={error} /> : <Loading rows={2} />;
  const { pageInfo } = data.runs;
  const turns = data.runs.nodes.toReversed();
  return (
    <>
      {pageInfo.hasNextPage &&
        (showsEarlier ? (
          <Turns {...thread} after={pageInfo.endCursor} followedBy={turns[0]} />
        ) : (
          <Button variant="default" size="xs" mx="auto" onClick={() => setShowsEarlier(true)}>
            Show earlier messages
          </Button>
        ))}
      {inForge && !pageInfo.hasNextPage && <Handover from={COPILOT} to={turns[0]} />}
      {turns.map(({ id, name }, index) => (
        <Fragment key={id}>
          <Turn id={id} namesSteps={namesSteps} named={inForge} />
          <Handover from={name} to={turns[index + 1] ?? followedBy} />
        </Fragment>
      ))}
    </>
  );
}

function Handover({ from, to }: { from: string; to: Speaker | undefined }): ReactNode {
  if (!to || to.name === from) return null;
  const words = `Now talking to ${to.title ?? to.name}`;
  return <Divider label={words} aria-label={words} />;
}

interface Look {
  namesSteps: boolean;
  /** The reply stands under the name of who gave it. */
  named: boolean;
}

function Turn({ id, ...look }: Look & { id: string }): ReactNode {
  const { data, error, refresh } = useLoad(TurnDocument, { id }, { cache: false });
  if (!data) return error ? <ErrorNote error={error} /> : <Loading rows={1} />;
  return <Exchange {...data} refresh={refresh} {...look} />;
}

/** A message, and the run that answers it. */
function Exchange({
  run,
  approvals,
  refresh,
  namesSteps,
  named,
}: TurnQuery & Look & { refresh: () => void }): ReactNode {
  const feed = useRunFeed(run, refresh);
  const { id, status, input, output, createdAt, endedAt, costUsd } = run;
  const sent = run.files.filter(({ visit }) => visit === 0);
  const files = run.files.filter(({ visit }) => visit > 0);
  const ended = hasEnded(status);
  // A card says for itself whom it waits for.
  const otherWaits = run.waitingFor.filter(({ kind }) => kind !== 'approval');
  // The outcome of that approval says all that there is to say of the run's end.
  const isRejectionShown =
    status === 'rejected' && (run.name === COPILOT || approvals.nodes[0]?.status === 'rejected');
  return (
    <FeedContext value={feed}>
      <div
        role="group"
        aria-label={`Message from ${run.trigger === 'embed' ? 'a visitor' : run.actor.name}`}
        className={classes.said}
      >
        {input !== '' && <LongText text={typeof input === 'string' ? input : JSON.stringify(input)} />}
        {sent.length > 0 && (
          <div className={classes.sentFiles}>
            <FileList files={sent} opens="images" />
          </div>
        )}
        {run.context && <Text size="xs">With {(run.context as unknown as PageContext).label}</Text>}
      </div>
      <Stack role="group" aria-label={`Answer from ${run.title ?? run.name}`} aria-busy={!ended} gap="xs">
        {named && (
          <Text size="sm" fw={600}>
            {run.title ?? run.name}
          </Text>
        )}
        {run.notices.map((notice) => (
          <Note key={notice} tone="attention">
            {notice}
          </Note>
        ))}
        <Activity run={run} namesSteps={namesSteps} />
        {approvals.nodes.toReversed().map((approval) => (
          <Fragment key={approval.id}>
            <Outcome approval={approval} link={approval.summary} />
            {approval.card && (
              <OutcomeCard id={approval.id} card={approval.card} Questions={PendingApprovals} />
            )}
          </Fragment>
        ))}
        <InChat value>{!ended && <PendingApprovals runId={id} />}</InChat>
        <CutReply text={run.cutReply} />
        {!isRejectionShown && <Standing run={{ ...run, waitingFor: otherWaits }} />}
        {status === 'succeeded' && <Answer value={output} />}
        {status === 'succeeded' && <Sources sources={run.sources} />}
        {files.length > 0 && <FileList files={files} />}
        <Group gap={6} wrap="nowrap" fz="xs" c="dimmed">
          {!ended && <StatusIcon status={status} />}
          <span>
            <RelativeTime at={createdAt} /> · <Elapsed from={createdAt} to={endedAt} />
            {costUsd !== 0 && (
              <>
                {' '}
                · cost <RunCost {...run} />
                {run.costIsReserved && ' (reserved)'}
              </>
            )}{' '}
            ·{' '}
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
