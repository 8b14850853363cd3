import { type ApprovalStatus, canEverDecide, COPILOT, describeAudience, hasRole, ROLES } from '@forge/domain';
import { Brackets, type EntityManager, Not, type SelectQueryBuilder } from 'typeorm';
import { groupsOf } from '../access/groups';
import { Approval } from '../journal/approval-entity';
import { AUDIENCE_IN_WORDS, IS_AWAY } from '../journal/approvers';
import { isId, notFound, requireId } from '../platform/input';
import { type Page, type PageRequest, paginate, paginateByTime } from '../platform/paging';
import type { Actor, Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { visibleRun } from '../runs/find';
import { APPROVAL_URGENCY } from '../runs/urgency';

interface ApprovalFilter {
  status?: ApprovalStatus | null;
  /** True for those that have been answered or withdrawn. */
  closed?: boolean | null;
  /** Only those addressed to the actor. */
  mine?: boolean | null;
  /** This run's, and those of the runs under it. */
  runId?: string | null;
  /** With `runId`: only those of this visit of that run. */
  visit?: number | null;
}

const TOOK_PART = '(:approver = ANY(a.counted_ids) OR :approver IN (a.decided_by, a.decided_for))';

/** Whether `placesOf` has any, as SQL. A stand-in is shown only what is open. */
function addressedTo(actor: Actor): Brackets {
  return new Brackets((where) => {
    if (!canEverDecide(actor)) return void where.where('false');
    const absent = `absences away JOIN memberships held USING (workspace_id, user_id)
      WHERE (away.workspace_id, away.stand_in_id) = (:within, :approver) AND ${IS_AWAY} AND held.role <> 'viewer'`;
    where
      .where(':approver = ANY(a.approver_ids) OR a.approver_groups && CAST(:heldGroups AS text[])', {
        within: actor.workspaceId,
        approver: actor.userId,
        heldGroups: actor.groups,
      })
      .orWhere('a.approver_role = ANY(:heldRoles)', {
        heldRoles: ROLES.filter((role) => hasRole(actor.role, role)),
      })
      .orWhere(`a.status <> 'pending' AND ${TOOK_PART}`)
      .orWhere(
        `a.status = 'pending' AND a.source <> '${COPILOT}' AND (a.approver_ids && ARRAY(SELECT away.user_id FROM ${absent})
           OR a.approver_groups && ARRAY(SELECT unnest(${groupsOf('away.workspace_id', 'away.user_id')}) FROM ${absent}))`,
      );
    if (hasRole(actor.role, 'admin')) where.orWhere('a.ask_admins');
  });
}

/** An approver sees the card even where the run is hidden from them, and goes on seeing one that they answered or passed on. */
function visibleApprovals(manager: EntityManager, actor: Actor): SelectQueryBuilder<Approval> {
  const ofVisibleRun = `EXISTS (SELECT FROM runs r WHERE r.id = a.run_id AND ${visibleRun('r', actor)})`;
  const involved = canEverDecide(actor) ? `${TOOK_PART} OR a.reassigned_by = :approver` : 'false';
  return manager
    .createQueryBuilder(Approval, 'a')
    .where({ workspaceId: actor.workspaceId, ...(actor.agent && { source: Not(COPILOT) }) })
    .andWhere(
      actor.only
        ? ofVisibleRun
        : new Brackets((where) => where.where(addressedTo(actor)).orWhere(involved).orWhere(ofVisibleRun)),
    );
}

export function queryApprovals({ db, actor }: Context): SelectQueryBuilder<Approval> {
  return visibleApprovals(db.manager, actor);
}

export function canSeeApproval(manager: EntityManager, actor: Actor, id: string): Promise<boolean> {
  return visibleApprovals(manager, actor).andWhere({ id }).getExists();
}

function filtered(
  ctx: Context,
  { status, closed, mine, runId, visit }: ApprovalFilter,
): SelectQueryBuilder<Approval> {
  const query = queryApprovals(ctx);
  if (status) query.andWhere({ status });
  if (typeof closed === 'boolean') query.andWhere(`a.status ${closed ? '<>' : '='} 'pending'`);
  if (mine) query.andWhere(addressedTo(ctx.actor));
  if (runId && typeof visit === 'number') {
    query.andWhere(isId(runId) ? { runId, visit } : 'false');
  } else if (runId) {
    query.andWhere(
      `a.run_id IN (
         SELECT CAST(:runId AS uuid) UNION ALL
         SELECT below.id FROM runs top JOIN runs below ON below.root_id = top.root_id AND below.parent_id IS NOT NULL
         WHERE top.id = :runId AND top.id = ANY(below.lineage))`,
      { runId: isId(runId) ? runId : null },
    );
  }
  return query;
}

export function listApprovals(
  ctx: Context,
  request: ApprovalFilter & PageRequest & { urgentFirst?: boolean | null },
): Promise<Page<Approval>> {
  const query = filtered(ctx, request);
  return request.urgentFirst
    ? paginateByTime(query, request, APPROVAL_URGENCY, 'ASC')
    : paginate(query, request);
}

export function countApprovals(ctx: Context, filter: ApprovalFilter): Promise<number> {
  return filtered(ctx, filter).getCount();
}

export function countInbox(ctx: Context): Promise<number> {
  return countApprovals(ctx, { closed: false, mine: true });
}

export async function getApproval(ctx: Context, id: string): Promise<Approval> {
  const approval = await queryApprovals(ctx)
    .andWhere({ id: requireId(id, 'approval') })
    .getOne();
  if (!approval) throw notFound('approval');
  return approval;
}

/** Who may approve each of them, in words. For approvals that the actor has been given. */
export async function describeApprovers({ db }: Context, approvals: readonly Approval[]): Promise<string[]> {
  const rows = await runSql<Parameters<typeof describeAudience>[0]>(
    db.manager,
    `SELECT ${AUDIENCE_IN_WORDS} FROM unnest($1::uuid[]) WITH ORDINALITY p(id, n) LEFT JOIN approvals a USING (id) ORDER BY p.n`,
    [approvals.map(({ id }) => id)],
  );
  return rows.map(describeAudience);
}
