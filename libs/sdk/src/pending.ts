import type { Ask } from './connection';
import { ApprovalDocument, PendingDocument, type PendingQuery } from './operations.generated';
import { pauses } from './polling';
import type { Approval } from './types';

/** From the list of approvals, since a run's log does not hold those of the workflows that it calls. */
export async function* pendingApprovals(
  ask: Ask,
  runId: string,
  signal: AbortSignal | undefined,
): AsyncGenerator<Approval, void> {
  const revisionsGiven = new Map<string, number>();
  for (let pause = pauses(signal); ; await pause()) {
    const pending = await listPending(ask, runId);
    if (!pending) return;
    for (const { id, revision } of pending) {
      if (revisionsGiven.get(id) === revision) continue;
      // Read only now, as someone may have decided or edited it while the caller was busy with the one before.
      const { approval } = await ask(ApprovalDocument, { id });
      revisionsGiven.set(id, approval.revision);
      if (approval.status === 'pending') yield approval;
      pause = pauses(signal);
    }
  }
}

type Listed = PendingQuery['approvals']['nodes'];

/** Oldest first. Undefined once the run has ended. */
async function listPending(ask: Ask, id: string): Promise<Listed | undefined> {
  const listed: Listed = [];
  for (let after: string | null = null; ;) {
    const { run, approvals }: PendingQuery = await ask(PendingDocument, { id, after });
    if (run.endedAt) return undefined;
    listed.push(...approvals.nodes);
    if (!approvals.pageInfo.hasNextPage) return listed.reverse();
    after = approvals.pageInfo.endCursor;
  }
}
