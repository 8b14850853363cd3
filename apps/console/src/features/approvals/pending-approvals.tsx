import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { TextLink } from '../../ui/links';
import { ErrorNote } from '../../ui/states';
import { ApprovalCard } from './approval-card';
import { PendingApprovalsDocument } from './approvals.generated';
import { ApprovalsChangedDocument } from './changes.generated';

/** The open questions of a run and of the runs under it, oldest first, so that a new one moves none of them. */
export function PendingApprovals({ runId }: { runId: string }): ReactNode {
  const { data, error, refresh } = useLoad(PendingApprovalsDocument, { runId });
  useLive(ApprovalsChangedDocument, refresh);
  if (!data) return <ErrorNote error={error} />;
  return (
    <>
      {data.approvals.nodes.toReversed().map((approval) => (
        <ApprovalCard key={approval.id} approval={approval} />
      ))}
      {data.approvals.pageInfo.hasNextPage && (
        <Text size="sm">
          More are waiting.{' '}
          <TextLink to="/inbox" search={{ show: 'all' }} underline="always">
            See them all in the Inbox
          </TextLink>
        </Text>
      )}
    </>
  );
}
