import { ForgeError, LIMITS, patternOfFailure } from '@forge/domain';
import { requireRole } from '../access/actors';
import type { Approval } from '../journal/approval-entity';
import { type PageRequest, pageSizeOf, paginateByTime } from '../platform/paging';
import type { Context } from '../platform/platform';
import { decideApproval, type Decision } from './decide';
import { type Decided, decideEach } from './decide-many';
import { asDecider, findPlaceToAnswer } from './deciders';
import { getApproval, queryApprovals } from './find';

// One outage leaves many calls unanswered, and each asks its own question.

/** The same for questions about one step's calls of one tool, whose answers went missing in the same way. */
function causeOf({ source, stepId, card: { previews, message = '' } }: Approval): string {
  const [preview = {}] = previews;
  return JSON.stringify([source, stepId, 'tool' in preview && preview.tool, patternOfFailure(message)]);
}

async function getUnknownOutcome(ctx: Context, id: string): Promise<Approval> {
  const approval = await getApproval(ctx, id);
  if (approval.kind === 'unknownOutcome') return approval;
  throw new ForgeError(
    'BAD_INPUT',
    `The approval ${approval.id} is not about a call whose outcome is unknown.`,
  );
}

interface SameCause {
  /** The oldest of them. */
  nodes: Approval[];
  total: number;
}

/** The open questions that the actor has yet to answer, by cause: all of them, or those with the cause of `like`. */
export async function groupUnknownOutcomes(
  ctx: Context,
  size: number,
  like?: Approval,
): Promise<SameCause[]> {
  const decider = await asDecider(ctx.db.manager, ctx.actor);
  const groups = new Map<string, SameCause>();
  const where = {
    kind: 'unknownOutcome',
    status: 'pending',
    ...(like && { source: like.source, stepId: like.stepId }),
  };
  let after: string | null = null;
  do {
    const request: PageRequest = { first: LIMITS.pageSize, after };
    const page = await paginateByTime(queryApprovals(ctx).andWhere(where), request, 'a.created_at', 'ASC');
    for (const approval of page.nodes) {
      const cause = causeOf(approval);
      const hasVoted = approval.votes.some(({ userId }) => userId === decider.userId);
      if (hasVoted || (like && cause !== causeOf(like)) || !findPlaceToAnswer(decider, approval)) continue;
      const group = groups.get(cause) ?? { nodes: [], total: 0 };
      if (++group.total <= size) group.nodes.push(approval);
      groups.set(cause, group);
    }
    after = page.hasNextPage ? page.endCursor : null;
  } while (after);
  return [...groups.values()];
}

/** The one that is named is among them while it is open. */
export async function listSameCause(
  ctx: Context,
  request: { id: string; first?: number | null },
): Promise<SameCause> {
  const [group] = await groupUnknownOutcomes(
    ctx,
    pageSizeOf(request),
    await getUnknownOutcome(ctx, request.id),
  );
  return group ?? { nodes: [], total: 0 };
}

/** Refuses them all unless they have one cause. */
export async function getOfOneCause(ctx: Context, ids: string[]): Promise<Approval[]> {
  const approvals: Approval[] = [];
  for (const id of new Set(ids.map((each) => each.toLowerCase())))
    approvals.push(await getUnknownOutcome(ctx, id));
  if (new Set(approvals.map(causeOf)).size <= 1) return approvals;
  throw new ForgeError(
    'BAD_INPUT',
    'These questions have different causes. Answer those of one cause at a time.',
    {
      field: 'ids',
    },
  );
}

/** It takes ids and no filter, so a question that came after the person's look is never answered with them. */
export async function answerUnknownOutcomes(
  ctx: Context,
  { ids, decision, comment }: { ids: string[]; decision: Decision; comment?: string | null },
): Promise<Decided[]> {
  requireRole(ctx.actor, 'member');
  return decideEach(await getOfOneCause(ctx, ids), ({ id }) =>
    decideApproval(ctx, { id, decision, comment }),
  );
}
