import { formatCost, nameOfReplayed, REPLAY_OUTCOMES, verdictOfReplay } from '@forge/domain';
import { Button, Group, Paper, Progress, SegmentedControl, Stack, Text } from '@mantine/core';
import { useParams, useSearch } from '@tanstack/react-router';
import { ListChecks, Square, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { useSetFilters } from '../../ui/filters';
import { formatCount } from '../../ui/format';
import { TextLink } from '../../ui/links';
import { notifyError } from '../../ui/notify';
import { Page } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { Elapsed, RelativeTime } from '../../ui/time';
import { Unloaded } from '../../ui/when-loaded';
import { Findings, ReplayBadge } from './findings';
import {
  CancelReplayDocument,
  ReplayDocument,
  ReplayedRunsDocument,
  type ReplayFragment,
  ReplaysChangedDocument,
} from './replays.generated';
import { OUTCOMES, RunCard } from './run-card';
import { StartReplayButton } from './start-button';

export function ReplayPage(): ReactNode {
  const { id } = useParams({ from: '/app/replays/$id' });
  const { data, error, refresh } = useLoad(ReplayDocument, { id }, { cache: false });
  useLive(ReplaysChangedDocument, refresh);
  const mayBuild = useHasRole('builder');
  if (!data)
    return (
      <Page title="Replay">
        <Unloaded error={error} refresh={refresh} />
      </Page>
    );

  const { replay } = data;
  const { status, target, tally, spend, actor, createdAt, endedAt } = replay;
  const parent = (
    <TextLink to="/replays" search={{ target }} activeOptions={{ exact: true }}>
      Replays
    </TextLink>
  );
  const description = (
    <>
      Started <RelativeTime at={createdAt} /> by {actor.name} · <Elapsed from={createdAt} to={endedAt} /> ·
      nothing was sent
      {tally.repliesReused + tally.repliesAsked > 0 &&
        ` · model replies: ${formatCount(tally.repliesReused)} reused, ${formatCount(tally.repliesAsked)} asked for · cost ${formatCost(spend.costUsd)}`}
    </>
  );
  const cancel = (): void =>
    void client.mutate({ mutation: CancelReplayDocument, variables: { id } }).then(refresh, notifyError);
  const actions =
    status !== 'running' ? (
      <StartReplayButton name={target} label="Replay again" variant="default" ofDraft={replay.ofDraft} />
    ) : (
      mayBuild && (
        <Button variant="default" leftSection={<Square />} onClick={cancel}>
          Cancel
        </Button>
      )
    );
  return (
    <Page
      title={nameOfReplayed(replay)}
      parent={parent}
      badge={<ReplayBadge replay={replay} />}
      description={description}
      actions={actions}
    >
      <Paper withBorder p="md">
        <Stack gap="sm">
          <Text role="status" aria-label="Verdict" fw={600}>
            {verdictOfReplay(status, tally)}
          </Text>
          {status === 'running' && (
            <Progress
              aria-label="Runs compared"
              value={100 * (1 - tally.pending / Math.max(1, tally.total))}
            />
          )}
          <Findings replay={replay} />
        </Stack>
      </Paper>
      {tally.total > 0 && <Runs replay={replay} />}
    </Page>
  );
}

function Runs({ replay: { id, target, tally } }: { replay: ReplayFragment }): ReactNode {
  const { show, finding, after } = useSearch({ from: '/app/replays/$id' });
  const present = REPLAY_OUTCOMES.filter((each) => tally[each] > 0 || each === show);
  const chosen = present.find((each) => each === show) ?? present[0];
  const filter = finding ? { summary: finding } : { outcome: chosen };
  const query = useLoad(ReplayedRunsDocument, { id, after, ...filter }, { cache: false });
  useLive(ReplaysChangedDocument, query.refresh);
  const setFilters = useSetFilters();
  const empty = (
    <EmptyState icon={ListChecks} title="No run matches">
      Choose another view to see the others.
    </EmptyState>
  );
  return (
    <>
      <Group gap="xs">
        {finding ? (
          <>
            <Text size="sm">Only the runs that {finding}</Text>
            <Button
              variant="default"
              size="xs"
              leftSection={<X />}
              onClick={() => setFilters({ finding: undefined })}
            >
              Show all
            </Button>
          </>
        ) : (
          <SegmentedControl
            aria-label="Show"
            data={present.map((value) => ({
              value,
              label: `${OUTCOMES[value].label} (${formatCount(tally[value])})`,
            }))}
            value={chosen}
            onChange={(value) => setFilters({ show: value })}
          />
        )}
      </Group>
      <PagedList query={query} select={(data) => data.replayedRuns} empty={empty}>
        {(runs) => runs.map((run) => <RunCard key={run.id} run={run} target={target} />)}
      </PagedList>
    </>
  );
}
