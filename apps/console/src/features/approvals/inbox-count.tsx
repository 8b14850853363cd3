import { type ReactNode, useState } from 'react';
import { useLive } from '../../api/live';
import { Count } from '../../ui/count';
import { ApprovalsChangedDocument } from './changes.generated';

export function InboxCount(): ReactNode {
  const [count, setCount] = useState(0);
  useLive(ApprovalsChangedDocument, ({ approvalsChanged }) => setCount(approvalsChanged.inboxCount));
  return <Count count={count} />;
}
