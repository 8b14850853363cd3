import { describeFilter, type JsonObject } from '@forge/domain';
import { Button, Paper, Progress, Stack, Text } from '@mantine/core';
import { useParams } from '@tanstack/react-router';
import { SearchX, Square } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../../api/client';
import { useLive } from '../../../api/live';
import { useLoad, useRefreshEvery } from '../../../api/query';
import { formatCount } from '../../../ui/format';
import { ButtonLink, TextLink } from '../../../ui/links';
import { notifyError } from '../../../ui/notify';
import { Page } from '../../../ui/page';
import { EmptyState, ErrorNote, Note } from '../../../ui/states';
import { RelativeTime } from '../../../ui/time';
import { Unloaded } from '../../../ui/when-loaded';
import { RunsChangedDocument } from '../list.generated';
import { type BulkOperationFragment, BulkOperationPageDocument, StopBulkDocument } from './bulk.generated';
import { Confirmation } from './confirmation';
import { BulkRuns } from './runs';
import { ACTIONS, BulkBadge, LOOK_AGAIN_MS } from './words';

interface Props {
  operation: BulkOperationFragment;
}

export function BulkOperationPage(): ReactNode {
  const { id } = useParams({ from: '/app/runs/bulk/$id' });
  return <OperationPage key={id} id={id} />;
}

function OperationPage({ id }: { id: string }): ReactNode {
  const { data, error, refresh } = useLoad(BulkOperationPageDocument, { id }, { cache: false });
  const operation = data?.bulkOperation;
  const isAtWork = operation?.status === 'checking' || operation?.status === 'running';
  // A check, a skip and a stop change no run, and so wake nobody.
  useRefreshEvery(isAtWork && LOOK_AGAIN_MS, refresh);
  useLive(RunsChangedDocument, refresh);
  const parent = <TextLink to="/runs/bulk">Bulk operations</TextLink>;
  if (!operation)
    return (
      <Page title="Bulk operation" parent={parent}>
        <Unloaded error={error} refresh={refresh} />
      </Page>
    );

  const { action, status, filter, actor, createdAt, startedAt, counts } = operation;
  return (
    <Page
      title={ACTIONS[action].title}
      parent={parent}
      badge={<BulkBadge status={status} />}
      description={
        <>
          {startedAt ? 'Started' : 'Previewed'} by {actor.name} <RelativeTime at={startedAt ?? createdAt} /> ·{' '}
          runs with {describeFilter(filter as JsonObject)}
        </>
      }
      actions={isAtWork && <StopButton id={id} onStopped={refresh} />}
    >
      <ErrorNote error={error} />
      {counts.total === 0 ? (
        <EmptyState
          icon={SearchX}
          title="No run matches"
          action={
            <ButtonLink to="/runs" variant="default">
              Back to runs
            </ButtonLink>
          }
        >
          {action === 'retry'
            ? 'Runs that have been retried already are left out.'
            : 'Runs that have ended are left out.'}
        </EmptyState>
      ) : status === 'ready' ? (
        <Confirmation operation={operation} onChanged={refresh} />
      ) : (
        <Standing operation={operation} />
      )}
      <BulkRuns operation={operation} />
    </Page>
  );
}

/** It asks nothing first: stopping loses nothing, and may be urgent. */
function StopButton({ id, onStopped }: { id: string; onStopped: () => void }): ReactNode {
  const [busy, setBusy] = useState(false);
  function stop(): void {
    setBusy(true);
    client
      .mutate({ mutation: StopBulkDocument, variables: { id } })
      .then(onStopped, notifyError)
      .finally(() => setBusy(false));
  }
  return (
    <Button variant="default" leftSection={<Square />} loading={busy} onClick={stop}>
      Stop
    </Button>
  );
}

function Standing({ operation }: Props): ReactNode {
  const { action, status, startedAt, perMinute, whyStopped, counts } = operation;
  const { total, unchecked, ready, done, heldBack, retriesSucceeded, retriesFailed } = counts;
  const [part, whole] = startedAt ? [done, done + ready] : [total - unchecked, total];
  const progress = `${startedAt ? ACTIONS[action].done : 'Checked'} ${formatCount(part)} of ${formatCount(whole, 'run')}`;
  const open = done - retriesSucceeded - retriesFailed;
  return (
    <Paper withBorder p="md" radius="lg">
      <Stack gap="xs">
        <Text fw={600}>
          {progress}
          {status === 'running' && perMinute !== null && `, at up to ${formatCount(perMinute)} a minute`}
        </Text>
        <Progress value={whole === 0 ? 100 : (100 * part) / whole} size="sm" aria-label={progress} />
        {action === 'retry' && done > 0 && (
          <Text size="sm">
            Of the retries, {formatCount(retriesSucceeded)} succeeded
            {retriesFailed > 0 && `, ${formatCount(retriesFailed)} did not`}
            {open > 0 && `, ${formatCount(open)} under way`}.
          </Text>
        )}
        {status === 'running' && retriesFailed > retriesSucceeded && (
          <Note tone="bad">
            Most of the retries that have ended did not succeed. If the cause is still there, stop.
          </Note>
        )}
        {whyStopped && (
          <Note tone="neutral">
            {whyStopped} The runs that it did not reach are as they were, and a new bulk operation finds them.
          </Note>
        )}
        {heldBack > 0 && (
          <Note tone="attention">
            It held back {formatCount(heldBack, 'run')} that could repeat a call. Retry them again, alone or
            together, and choose to be asked before each call. You can then say whether it went through.
          </Note>
        )}
      </Stack>
    </Paper>
  );
}
