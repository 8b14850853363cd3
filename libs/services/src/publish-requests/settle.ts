import { PUBLISH_REQUEST } from '@forge/domain';
import { lockWorkspace } from '../access/workspace-lock';
import type { ApprovedHandler } from '../approvals/handlers';
import { recordAudit } from '../audit/record';
import type { DefinitionHandler } from '../definitions/handlers';
import {
  type Candidate,
  publishDefinitions,
  requirePublishable,
  whyNotPublishable,
} from '../definitions/publish';
import { Approval } from '../journal/approval-entity';
import { auditDetailsOf, auditSubjectOf, closeApproval } from '../journal/approvals';
import { stopRun } from '../journal/endings';
import { inRunTree } from '../journal/in-run-tree';
import type { RunTransaction } from '../journal/transaction';
import { joinTransaction } from '../platform/joined';
import { findRows } from '../platform/rows';
import { candidatesOf, candidatesOfApproval, listOpenRequests, type PublishRequest } from './find';
import type { Requested } from './workflow';

export function isDone({ version }: Candidate): boolean {
  return !version.draft && version.trusted;
}

/** As the approver, in the transaction of their decision: if it cannot be published, it is not approved either. */
export const publishApproved: ApprovedHandler = async (ctx, manager, approval) => {
  if (approval.source !== PUBLISH_REQUEST) return [];
  const { effects } = await joinTransaction(ctx, manager, async (joined) => {
    await lockWorkspace(manager, ctx.actor.workspaceId);
    // Read under the lock, so that each name still means what was asked about.
    const now = (await candidatesOfApproval(manager, approval)) ?? [];
    requirePublishable(now);
    const items = now.map(({ row, version }) => ({
      kind: row.kind,
      name: row.name,
      version: version.version,
    }));
    await publishDefinitions(joined, { items, trust: true });
  });
  return effects;
};

/** Whoever last published or trusted one of them. */
async function findPublisher(
  tx: RunTransaction,
  { items }: Requested,
): Promise<{ userId: string; name: string } | undefined> {
  const [found] = await tx.query<{ userId: string; name: string }>(
    `SELECT actor_id AS "userId", actor_name AS name FROM audit_entries
     WHERE workspace_id = $1 AND subject_id = ANY($2) AND actor_id IS NOT NULL
       AND (action = 'definition.trusted' OR (action <> 'definition.drafted' AND details ->> 'trusted' = 'true'))
     ORDER BY created_at DESC LIMIT 1`,
    [tx.tree.workspaceId, items.map(({ id }) => id)],
  );
  return found;
}

function withdraw(tx: RunTransaction, runId: string, message: string): Promise<boolean> {
  return stopRun(tx, runId, { status: 'cancelled', error: { code: 'cancelled', message } });
}

/** An admin has done what it asks, though not through its card, so it counts as approved by them. */
async function grant(
  tx: RunTransaction,
  { runId, input }: PublishRequest,
  approval: Approval | undefined,
): Promise<void> {
  const comment = 'It has been published and trusted.';
  const publisher = await findPublisher(tx, input);
  if (!approval || !publisher) return void (await withdraw(tx, runId, comment));
  const granted = await closeApproval(tx, approval, {
    status: 'approved',
    decidedBy: publisher.userId,
    votes: [{ ...publisher, comment, at: tx.now.toISOString() }],
    comment,
  });
  await recordAudit(tx.manager, tx.tree, {
    action: 'approval.approved',
    subject: auditSubjectOf(approval),
    details: { ...auditDetailsOf(granted), comment, onBehalfOf: publisher.name },
  });
  await tx.post({ kind: 'wake', runId, key: approval.id });
}

/** Takes out of the Inbox each request that has been met, or that could no longer be approved. */
export const publishRequests: DefinitionHandler = {
  async afterChange(platform, workspaceId) {
    const open = await listOpenRequests(platform.db.manager, workspaceId);
    for (const [index, request] of open.entries()) {
      const { runId, input } = request;
      const candidates = await candidatesOf(platform.db.manager, input);
      const isMet = candidates.every(isDone);
      const isReplaced = open
        .slice(index + 1)
        .some((later) => later.input.items[0]?.id === input.items[0]?.id);
      const obstacle = isReplaced
        ? 'A newer request has taken its place.'
        : candidates.map(whyNotPublishable).find(Boolean);
      if (!isMet && !obstacle) continue;
      await inRunTree(platform, { rootId: runId, workspaceId }, async (tx) => {
        const [approval] = await findRows(tx.manager, Approval, { runId });
        if (approval && approval.status !== 'pending') return;
        if (obstacle && !isMet) await withdraw(tx, runId, obstacle);
        else await grant(tx, request, approval);
      });
    }
  },
};
