import { ForgeError } from '@forge/domain';
import { requireRole } from '../access/actors';
import type { Approval } from '../journal/approval-entity';
import type { Context } from '../platform/platform';
import { decideApproval, type Decision } from './decide';
import { getApproval } from './find';

export interface ManyDecisions {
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
export async function decideApprovals(
  ctx: Context,
  { approvals, decision, comment }: ManyDecisions,
): Promise<Decided[]> {
  requireRole(ctx.actor, 'member');
  const results: Decided[] = [];
  for (const { id, revision } of approvals) {
    try {
      const { kind } = await getApproval(ctx, id);
      if (kind === 'change' && decision === 'approve')
        throw new ForgeError('BAD_INPUT', "Each change of Forge's is allowed on its own, with its review.");
      if (kind === 'unknownOutcome') {
        throw new ForgeError(
          'BAD_INPUT',
          'This call may have been carried out already. Decide it by itself.',
        );
      }
      results.push({ id, approval: await decideApproval(ctx, { id, revision, decision, comment }) });
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      results.push({ id, error });
    }
  }
  return results;
}
