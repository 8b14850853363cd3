import { hasEnded } from '@forge/domain';
import { Group, Paper, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { TextLink } from '../../ui/links';
import { StatusBadge, statusOfRun, Tag } from '../../ui/status';
import { Elapsed } from '../../ui/time';
import { PendingApprovals } from '../approvals/pending-approvals';
import { RunCost } from '../runs/cost';
import { RunLabels } from '../runs/finding/labels';
import { Standing } from '../runs/standing';
import { StopButton } from '../runs/stop-button';
import { formatTokens, TRIGGERS } from '../runs/words';
import type { LiveRunFragment } from './mission.generated';

export function Purpose({ run: { issue, trigger } }: { run: LiveRunFragment }): ReactNode {
  if (!issue) return TRIGGERS[trigger];
  return (
    <TextLink to="/issues/$id" params={{ id: issue.id }} underline="always" c="inherit" pos="relative">
      #{issue.number} {issue.title}
    </TextLink>
  );
}

interface Props {
  run: LiveRunFragment;
  /** Its caller is on the page too. */
  underAnother?: boolean;
  onStopped: () => void;
}

/** What a run is at, with all that a person can do about it. */
export function LiveRunCard({ run, underAnother, onStopped }: Props): ReactNode {
  const { id, name, title, status, currentStep, waitingFor, createdAt, endedAt } = run;
  // A run's cards include those of the runs under it, and each says for itself whom it waits for.
  const hasCards = !underAnother && !hasEnded(status);
  const waits = waitingFor.filter(({ kind }) => kind !== 'worker' && !(hasCards && kind === 'approval'));
  return (
    <Paper component="article" aria-label={`Run of ${title ?? name}`} withBorder px="md" py="sm">
      <Stack gap="xs">
        <Group gap="xs" align="start">
          <div style={{ flex: '1 1 14rem', minWidth: 0, overflowWrap: 'anywhere' }}>
            <Group gap="xs">
              <TextLink to="/runs/$id" params={{ id }} fw={600}>
                {title ?? name}
                {run.ofDraft && ' (draft)'}
              </TextLink>
              <StatusBadge status={statusOfRun(run)} />
              {currentStep && <Tag>{currentStep}</Tag>}
            </Group>
            <Text size="sm" c="dimmed">
              <Purpose run={run} /> · {formatTokens(run)} · cost <RunCost {...run} /> ·{' '}
              <Elapsed from={createdAt} to={endedAt} />
            </Text>
          </div>
          {!hasEnded(status) && <StopButton run={run} onStopped={onStopped} />}
        </Group>
        <RunLabels labels={run.labels} most={6} />
        <Standing run={{ ...run, waitingFor: waits }} />
        {hasCards && <PendingApprovals runId={id} />}
      </Stack>
    </Paper>
  );
}
