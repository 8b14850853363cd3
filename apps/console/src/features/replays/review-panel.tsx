import { verdictOfReplay } from '@forge/domain';
import { Button, Group, Paper, Progress, Stack, Text } from '@mantine/core';
import { Rewind } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { TextLink } from '../../ui/links';
import { ErrorNote, Note } from '../../ui/states';
import { RelativeTime } from '../../ui/time';
import { Unloaded } from '../../ui/when-loaded';
import { Findings, ReplayBadge } from './findings';
import { ReplaysChangedDocument, ReviewReplaysDocument, StartReplayDocument } from './replays.generated';

const FINDINGS_SHOWN = 6;

interface Props {
  target: string;
  /** It is run with its drafts, or else at `version`. */
  draft: boolean;
  version: number | undefined;
}

/** For the review of a change: what it would have done to the newest real runs of an agent or workflow. */
export function ReplayPanel({ target, draft, version }: Props): ReactNode {
  const { data, error, refresh } = useLoad(ReviewReplaysDocument, { target, draft }, { cache: false });
  const mayBuild = useHasRole('builder');
  useLive(ReplaysChangedDocument, refresh);
  const [start, setStart] = useState<{ isBusy?: boolean; error?: unknown }>({});
  const replay = data?.replays.nodes.find((each) => draft || each.version === version);

  function begin(): void {
    setStart({ isBusy: true });
    const variables = { name: target, ...(draft ? { draft } : { version }) };
    client.mutate({ mutation: StartReplayDocument, variables }).then(
      () => {
        setStart({});
        refresh();
      },
      (refusal: unknown) => setStart({ error: refusal }),
    );
  }

  return (
    <div role="group" aria-label={`Replay of ${target}`}>
      {!data ? (
        <Unloaded error={error} refresh={refresh} />
      ) : (
        <Paper withBorder p="md">
          <Stack gap="sm">
            <Group gap="xs">
              {replay && <ReplayBadge replay={replay} />}
              <Text role="status" size="sm" fw={replay ? 600 : undefined} mr="auto">
                {replay
                  ? verdictOfReplay(replay.status, replay.tally)
                  : 'See what this change would have done to the newest real runs. Nothing is sent.'}
              </Text>
              {mayBuild && replay?.status !== 'running' && (
                <Button variant="default" leftSection={<Rewind />} loading={start.isBusy} onClick={begin}>
                  {replay ? 'Replay again' : 'Replay'}
                </Button>
              )}
            </Group>
            <ErrorNote error={start.error} />
            {replay?.status === 'running' && (
              <Progress
                aria-label="Runs compared"
                value={100 * (1 - replay.tally.pending / Math.max(1, replay.tally.total))}
              />
            )}
            {replay && !replay.isCurrent && (
              <Note tone="attention">
                Something has been saved since, so this replay is not of what you are reviewing.
              </Note>
            )}
            {replay && (
              <>
                <Findings replay={replay} most={FINDINGS_SHOWN} />
                <Text size="sm" c="dimmed">
                  Started <RelativeTime at={replay.createdAt} /> by {replay.actor.name} ·{' '}
                  <TextLink to="/replays/$id" params={{ id: replay.id }} underline="always">
                    Open the report
                  </TextLink>
                </Text>
              </>
            )}
          </Stack>
        </Paper>
      )}
    </div>
  );
}
