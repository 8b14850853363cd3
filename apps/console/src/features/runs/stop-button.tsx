import { Button, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import type { Run } from './live-run';
import { CancelRunDocument } from './run.generated';

export function StopButton({
  run,
  onStopped,
}: {
  run: Pick<Run, 'id' | 'name' | 'canControl'>;
  onStopped: () => void;
}): ReactNode {
  const [asking, { open, close }] = useDisclosure();
  if (!run.canControl) return null;
  const stop = (): Promise<void> =>
    client.mutate({ mutation: CancelRunDocument, variables: { id: run.id } }).then(onStopped);
  return (
    <>
      <Button variant="default" leftSection={<Square />} onClick={open}>
        Stop
      </Button>
      {asking && (
        <ConfirmDialog
          title="Stop this run?"
          confirmLabel="Stop the run"
          danger
          onConfirm={stop}
          onClose={close}
        >
          <Text size="sm">
            The call that {run.name} has in flight is aborted, and any runs that it started stop too. What has
            been done is not undone.
          </Text>
        </ConfirmDialog>
      )}
    </>
  );
}
