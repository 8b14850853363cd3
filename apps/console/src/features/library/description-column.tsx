import { Text } from '@mantine/core';
import type { Column } from '../../ui/data-table';

export const DESCRIPTION: Column<{ description: string | null }> = {
  title: 'Description',
  optional: true,
  cell: ({ description }) => (
    <Text size="sm" c="dimmed" truncate>
      {description}
    </Text>
  ),
};
