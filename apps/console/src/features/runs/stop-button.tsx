import { allStepsOf } from '@forge/domain';
import { Button, Checkbox, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { Square } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { useLoad } from '../../api/query';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { asRunnable } from '../definitions/documents';
import type { Run } from './live-run';
import { CancelRunDocument, RunDefinitionDocument } from './run.generated';

interface Props {
  run: Pick<Run, 'id' | 'name' | 'canControl'>;
  onStopped: () => void;
}

export function StopButton({ run, onStopped }: Props): ReactNode {
  const [asking, { open, close }] = useDisclosure();
  if (!run.canControl) return null;
  return (
    <>
      <Button variant="default" leftSection={<Square />} onClick={open}>
        Stop
      </Button>
      {asking && <StopDialog run={run} onStopped={onStopped} onClose={close} />}
    </>
  );
}

function StopDialog({ run: { id, name }, onStopped, onClose }: Props & { onClose: () => void }): ReactNode {
  const run = useLoad(RunDefinitionDocument, { id }, { cache: false }).data?.run;
  const isCleanup = run?.trigger === 'cleanup';
  const canUndo = run && !isCleanup && allStepsOf(asRunnable(run.document)).some((step) => step.undo);
  const [undo, setUndo] = useState(false);
  const stop = (): Promise<void> =>
    client.mutate({ mutation: CancelRunDocument, variables: { id, undo } }).then(onStopped);
  return (
    <ConfirmDialog
      title="Stop this run?"
      confirmLabel="Stop the run"
      danger
      onConfirm={stop}
      onClose={onClose}
    >
      <Text size="sm">
        The call that {name} has in flight is aborted, and any runs that it started stop too.{' '}
        {isCleanup
          ? 'The undos and final steps that are left are not done.'
          : !undo && 'What has been done is not undone.'}
      </Text>
      {canUndo && (
        <Checkbox
          label="Undo the steps that have an undo, latest first"
          checked={undo}
          onChange={({ target }) => setUndo(target.checked)}
        />
      )}
    </ConfirmDialog>
  );
}
