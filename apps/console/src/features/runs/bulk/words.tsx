import type { BulkAction, BulkStatus } from '@forge/domain';
import type { ReactNode } from 'react';
import { type Status, StatusBadge } from '../../../ui/status';

export const ACTIONS: Record<BulkAction, { title: string; verb: string; done: string }> = {
  retry: { title: 'Bulk retry', verb: 'Retry', done: 'Retried' },
  cancel: { title: 'Bulk cancellation', verb: 'Cancel', done: 'Cancelled' },
};

const BADGES: Record<BulkStatus, [Status, string]> = {
  checking: ['running', 'Checking'],
  ready: ['queued', 'Preview'],
  running: ['running', 'Running'],
  finished: ['succeeded', 'Finished'],
  stopped: ['cancelled', 'Stopped'],
};

export function BulkBadge({ status }: { status: BulkStatus }): ReactNode {
  const [like, label] = BADGES[status];
  return <StatusBadge status={like} label={label} />;
}

export const LOOK_AGAIN_MS = 1000;
