import type { Json } from '@forge/domain';
import { Anchor, Paper } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { Markdown } from '../../ui/markdown';
import { Value } from '../../ui/value';

/** Text is rendered, with its exact characters a click away. Anything else is a tree. */
export function Output({ value }: { value: Json }): ReactNode {
  const [exact, setExact] = useState(false);
  if (typeof value !== 'string') return <Value value={value} />;
  return (
    <div>
      {exact ? (
        <Value value={value} />
      ) : (
        <Paper withBorder px="md" py="sm">
          <Markdown text={value} />
        </Paper>
      )}
      <Anchor component="button" size="xs" c="dimmed" mt={4} onClick={() => setExact(!exact)}>
        {exact ? 'Show formatted' : 'Show plain text'}
      </Anchor>
    </div>
  );
}
