import { type ReactNode, useState } from 'react';
import { useLive } from '../../api/live';
import { Count } from '../../ui/count';
import { NotificationsChangedDocument } from './unread.generated';

export function UnreadCount(): ReactNode {
  const [count, setCount] = useState(0);
  useLive(NotificationsChangedDocument, ({ notificationsChanged }) => setCount(notificationsChanged.unread));
  return <Count count={count} quiet />;
}
