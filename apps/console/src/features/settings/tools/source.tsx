import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Tag } from '../../../ui/status';
import type { ToolCatalogueQuery } from './tools.generated';

export type Source = ToolCatalogueQuery['toolSources'][number];

export function SourceState({ source: { error, discovered } }: { source: Source }): ReactNode {
  if (error) return <Tag tone="bad">Failed</Tag>;
  return discovered ? <Tag tone="good">Connected</Tag> : <Tag>Not checked</Tag>;
}

export function ToolName(props: { name: string; description: string; readOnly: boolean }): ReactNode {
  return (
    <>
      <Text size="sm" fw={500} truncate>
        {props.name} {props.readOnly && <Tag>Read-only</Tag>}
      </Text>
      <Text size="xs" c="dimmed" lineClamp={2} title={props.description} style={{ whiteSpace: 'normal' }}>
        {props.description}
      </Text>
    </>
  );
}
