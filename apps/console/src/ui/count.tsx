import { Badge } from '@mantine/core';
import type { ReactNode } from 'react';

/** Beside an entry of the sidebar. */
export function Count({ count, quiet }: { count: number; quiet?: boolean }): ReactNode {
  if (count === 0) return null;
  return (
    <Badge
      component="span"
      variant={quiet ? 'default' : undefined}
      size="sm"
      px={6}
      fz={11}
      fw={600}
      style={{ cursor: 'inherit' }}
    >
      {count > 99 ? '99+' : count}
    </Badge>
  );
}
