import { Badge } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useLive } from '../../api/live';
import { ApprovalsChangedDocument } from './changes.generated';

export function InboxCount(): ReactNode {
  const [count, setCount] = useState(0);
  useLive(ApprovalsChangedDocument, ({ approvalsChanged }) => setCount(approvalsChanged.inboxCount));
  if (count === 0) return null;
  return (
    <Badge component="span" size="sm" px={6} fz={11} fw={600} style={{ cursor: 'inherit' }}>
      {count > 99 ? '99+' : count}
    </Badge>
  );
}
