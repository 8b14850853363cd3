import { Button, Group, Stack, Text } from '@mantine/core';
import { type ShouldBlockFn, useBlocker } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { Dialog } from '../ui/dialog';
import { pageHasUnsaved, tabHasUnsaved, useHasUnsaved } from '../ui/unsaved';

/** Which edit a place shows. With none of these parameters, /new/agent is the generator. */
function editAt({ pathname, search }: { pathname: string; search: object }): string {
  const { generation, step, view } = search as Record<string, string | undefined>;
  return [pathname, generation ?? (pathname === '/new/agent' && !step && !view)].join();
}

const losesWork: ShouldBlockFn = ({ current, next }) => pageHasUnsaved() && editAt(current) !== editAt(next);

/** Asks once, however many forms have a `LeaveGuard` that is dirty. */
export function LeavePrompt(): ReactNode {
  const { status, proceed, reset } = useBlocker({
    shouldBlockFn: losesWork,
    enableBeforeUnload: tabHasUnsaved,
    disabled: !useHasUnsaved(),
    withResolver: true,
  });
  if (status !== 'blocked') return null;
  return (
    <Dialog title="Leave without saving?" onClose={reset}>
      <Stack>
        <Text size="sm">Your changes will be lost.</Text>
        <Group justify="end" gap="xs">
          <Button variant="default" onClick={reset} data-autofocus>
            Keep editing
          </Button>
          <Button color="red" onClick={proceed}>
            Leave
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
