import { Button, Group, Stack, Text, Textarea } from '@mantine/core';
import type { ReactNode } from 'react';
import { CopyButton } from '../../ui/copy-button';
import { Dialog } from '../../ui/dialog';
import { Note } from '../../ui/states';

interface Props {
  title: string;
  label: string;
  value: string;
  below?: ReactNode;
  onClose: () => void;
  /** What to do with it. */
  children: ReactNode;
}

/** For a key or a link of which the server keeps only a hash. */
export function ShownOnce({ title, label, value, below, onClose, children }: Props): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <Stack gap="sm">
        <Text size="sm">{children}</Text>
        <Textarea
          label={label}
          value={value}
          readOnly
          autosize
          data-autofocus
          styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
          onFocus={({ target }) => target.select()}
        />
        {below}
        <Note tone="attention">Copy it now. It is shown only this once.</Note>
        <Group justify="end" gap="xs" mt="xs">
          <Button variant="default" onClick={onClose}>
            Done
          </Button>
          <CopyButton text={value} />
        </Group>
      </Stack>
    </Dialog>
  );
}
