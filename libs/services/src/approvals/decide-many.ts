import { ForgeError, PUBLISH_REQUEST } from '@forge/domain';
import { requireRole } from '../access/actors';
import type { Approval } from '../journal/approval-entity';
import type { Context } from '../platform/platform';
import { decideApproval, type Decision } from './decide';
import { getApproval } from './find';

interface ManyDecisions {
  approvals: { id: string; revision?: number | null }[];
  decision: Decision;
  comment?: string | null;
}

export interface Decided {
  id: string;
  approval?: Approval;
  error?: ForgeError;
}

/** Each is decided by itself, so one that was refused holds up no other. */
export async function decideEach<T extends { id: string }>(
  items: T[],
  decide: (item: T) => Promise<Approval>,
): Promise<Decided[]> {
  const results: Decided[] = [];
  for (const item of items) {
    try {
      results.push({ id: item.id, approval: await decide(item) });
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      results.push({ id: item.id, error });
    }
  }
  return results;
}

export async function decideApprovals(
  ctx: Context,
  { approvals, decision, comment }: ManyDecisions,
): Promise<Decided[]> {
  requireRole(ctx.actor, 'member');
  return decideEach(approvals, async ({ id, revision }) => {
    const { kind, source } = await getApproval(ctx, id);
    if (source === PUBLISH_REQUEST && decision === 'approve')
      throw new ForgeError('BAD_INPUT', 'Each request to publish is approved on its own, with its review.');
    if (kind === 'change' && decision === 'approve')
      throw new ForgeError('BAD_INPUT', "Each change of Forge's is allowed on its own, with its review.");
    if (kind === 'unknownOutcome') {
      throw new ForgeError(
        'BAD_INPUT',
        'This call may have been carried out already. Decide it by itself, or with others of its cause.',
      );
    }
    return decideApproval(ctx, { id, revision, decision, comment });
  });
}
