import { Button, Group, Stack } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { Dialog } from './dialog';
import { useSubmit } from './form';
import { LeaveGuard } from './leave-guard';
import { ErrorNote } from './states';

interface Props {
  title: string;
  /** A verb that says what will happen. */
  confirmLabel: string;
  danger?: boolean;
  disabled?: boolean;
  /** Something has been entered in it, which closing would lose. */
  isDirty?: boolean;
  size?: number;
  /** The dialog closes once this succeeds, and shows the error if it fails. */
  onConfirm: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function ConfirmDialog(props: Props): ReactNode {
  const {
    title,
    confirmLabel,
    danger,
    disabled,
    isDirty = false,
    size,
    onConfirm,
    onClose,
    children,
  } = props;
  const { onSubmit, busy, error } = useSubmit(useForm(), () => onConfirm().then(onClose));
  return (
    <Dialog title={title} size={size} onClose={onClose}>
      <form onSubmit={onSubmit}>
        <Stack>
          {children}
          <ErrorNote error={error} />
          <Group justify="end" gap="xs">
            <Button variant="default" disabled={busy} onClick={onClose} data-autofocus>
              Cancel
            </Button>
            <Button type="submit" color={danger ? 'red' : undefined} loading={busy} disabled={disabled}>
              {confirmLabel}
            </Button>
          </Group>
        </Stack>
      </form>
      <LeaveGuard isDirty={isDirty} isBusy={busy} />
    </Dialog>
  );
}
