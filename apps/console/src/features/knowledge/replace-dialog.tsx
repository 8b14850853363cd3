import { Button, Group, List, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Dialog } from '../../ui/dialog';
import { formatCount } from '../../ui/format';
import type { Uploads } from './use-uploads';

export function ReplaceDialog({ clashes, answerClashes }: Uploads): ReactNode {
  if (clashes.length === 0) return null;
  return (
    <Dialog
      title={`Replace ${formatCount(clashes.length, 'document')}?`}
      onClose={() => answerClashes(false)}
    >
      <Stack>
        <Text size="sm">
          The collection has a different document under each of these names. To keep both, rename the file, or
          drop the folder that holds its folder.
        </Text>
        <List size="sm" style={{ overflowWrap: 'anywhere' }}>
          {clashes.map((name, index) => (
            <List.Item key={index}>{name}</List.Item>
          ))}
        </List>
        <Group justify="end" gap="xs">
          <Button variant="default" data-autofocus onClick={() => answerClashes(false)}>
            Keep what is there
          </Button>
          <Button color="red" onClick={() => answerClashes(true)}>
            Replace
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
