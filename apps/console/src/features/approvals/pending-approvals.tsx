import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { TextLink } from '../../ui/links';
import { MovingRows } from '../../ui/steady';
import { ErrorNote } from '../../ui/states';
import { ApprovalCard } from './approval-card';
import { PendingApprovalsDocument } from './approvals.generated';
import { ApprovalsChangedDocument } from './changes.generated';

/** The open questions of a run and of the runs under it, the most urgent first. */
export function PendingApprovals({ runId }: { runId: string }): ReactNode {
  const { data, error, refresh } = useLoad(PendingApprovalsDocument, { runId });
  useLive(ApprovalsChangedDocument, refresh);
  if (!data) return <ErrorNote error={error} />;
  return (
    <>
      <MovingRows rows={data.approvals.nodes}>
        {(approval) => <ApprovalCard approval={approval} />}
      </MovingRows>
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
