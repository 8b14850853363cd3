import { Button, Code, Group, Text } from '@mantine/core';
import { Check, Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCopy } from './copy';

/** A command to copy. */
export function Snippet({ label, text }: { label: string; text: string }): ReactNode {
  const { copy, copied } = useCopy();
  return (
    <div role="group" aria-label={label}>
      <Group justify="space-between" mb={4}>
        <Text size="sm" fw={500}>
          {label}
        </Text>

        <Button
          variant="default"
          size="compact-xs"
          leftSection={copied ? <Check /> : <Copy />}
          onClick={() => copy(text)}
        >
          {copied ? 'Copied' : 'Copy'}
        </Button>
      </Group>
      <Code block style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>
        {text}
      </Code>
    </div>
  );
}
