import { client } from '../../api/client';
import { follow } from '../../api/live';
import { notifyWarning } from '../../ui/notify';
import { ApprovalDocument, type ApprovalOutcomeFragment } from './approvals.generated';
import { ApprovalsChangedDocument } from './changes.generated';

/** Long enough for a worker that has died to be replaced, and pass the answer on. */
const WATCH_MS = 60_000;

function watch(id: string): void {
  let isTold = false;
  async function look(): Promise<void> {
    const { data } = await client.query({
      query: ApprovalDocument,
      variables: { id },
      fetchPolicy: 'network-only',
    });
    if (data?.approval.status !== 'expired' || isTold) return;
    isTold = true;
    notifyWarning(`Not allowed: ${data.approval.summary}. ${data.approval.comment ?? ''}`);
  }
  // A look that fails is made again when the connection is back.
  const stop = follow(ApprovalsChangedDocument, {
    variables: () => ({}),
    onData: () => void look().catch(() => undefined),
  });
  setTimeout(stop, WATCH_MS);
}

/** Only when a worker passes a permission on does it learn that the runtime has stopped waiting. By then the card has gone. */
export function warnIfTooLate(decided: Pick<ApprovalOutcomeFragment, 'id' | 'kind' | 'status'>[]): void {
  for (const { id, kind, status } of decided) if (kind === 'permission' && status === 'approved') watch(id);
}
