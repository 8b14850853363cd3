import { hasEnded } from '@forge/domain';
import { Group, Stack, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { StatusBadge } from '../../ui/status';
import { PendingApprovals } from '../approvals/pending-approvals';
import { PartVisits, WithPart } from './parts';
import classes from './run.module.css';
import { Standing } from './standing';
import { StopButton } from './stop-button';

/** What a run does once it has ended: its undos, and its `finally`. */
export function Cleanup({ id, onMoved }: { id: string; onMoved: () => void }): ReactNode {
  return (
    <WithPart id={id} onMoved={onMoved}>
      {(part) => (
        <Stack component="section" aria-label="Undo and finally" gap="xs">
          <Group gap="xs">
            <Title order={2}>Undo and finally</Title>
            <Group flex={1}>
              <StatusBadge status={part.status} />
            </Group>
            {!hasEnded(part.status) && <StopButton run={part} onStopped={onMoved} />}
          </Group>
          <Standing run={part} />
          {!hasEnded(part.status) && <PendingApprovals runId={id} />}
          <div className={classes.rows}>
            <PartVisits part={part} />
          </div>
        </Stack>
      )}
    </WithPart>
  );
}
