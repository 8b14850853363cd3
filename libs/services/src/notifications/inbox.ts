import type { ApprovalStatus } from '@forge/domain';
import { In, IsNull, type SelectQueryBuilder } from 'typeorm';
import { Notice, type NoticeEvent, type NoticeMessage, Notification } from '../notices/entities';
import { followChanges, type Follower } from '../platform/follow';
import { isId } from '../platform/input';
import { mapPage, type Page, type PageRequest, paginate } from '../platform/paging';
import type { Context } from '../platform/platform';
import { findRows } from '../platform/rows';
import { runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { visibleRun } from '../runs/find';
import { FAILURE_STATE } from '../runs/recovery';

export type Told = NoticeMessage & { event: NoticeEvent };

/** A notice of a run goes when the run does, or is hidden; an approver keeps the question that they were asked. */
function queryNotifications({ db, actor }: Context): SelectQueryBuilder<Notification> {
  return db
    .createQueryBuilder(Notification, 'f')
    .where({ workspaceId: actor.workspaceId, userId: actor.userId })
    .andWhere(
      `EXISTS (SELECT FROM notices n WHERE n.id = f.notice_id AND (n.run_id IS NULL OR EXISTS (
         SELECT FROM runs r WHERE r.id = n.run_id AND (n.approval_id IS NOT NULL OR ${visibleRun('r', actor)}))))`,
    );
}

/** Gives each row of a page the words of its notice. */
export async function withMessages<T extends { noticeId: string }>(
  { db }: Context,
  page: Page<T>,
): Promise<Page<T & Told>> {
  const notices = await findRows(db.manager, Notice, { id: In(page.nodes.map(({ noticeId }) => noticeId)) });
  const told = new Map(notices.map(({ id, event, message }) => [id, { ...message, event } as Told]));
  return mapPage(page, (row) => ({ ...(told.get(row.noticeId) as Told), ...row }));
}

interface ClosedQuestion {
  noticeId: string;
  source: string;
  status: Exclude<ApprovalStatus, 'pending'>;
  decider: string | null;
}

const OUTCOMES: Record<ClosedQuestion['status'], string> = {
  approved: 'approved',
  rejected: 'rejected',
  takenAsDone: 'taken as done',
  expired: 'expired',
  withdrawn: 'withdrawn',
};

/** A question that is closed says what became of it, in place of that it waits. */
async function withOutcomes(
  { db }: Context,
  page: Page<Notification & Told>,
): Promise<Page<Notification & Told>> {
  const closed = await runSql<ClosedQuestion>(
    db.manager,
    `SELECT n.id AS "noticeId", a.source, a.status, u.name AS decider
     FROM notices n JOIN approvals a ON a.id = n.approval_id LEFT JOIN users u ON u.id = a.decided_by
     WHERE n.id = ANY($1) AND n.closed_at IS NOT NULL`,
    [page.nodes.map(({ noticeId }) => noticeId)],
  );
  return mapPage(page, (row) => {
    const found = closed.find(({ noticeId }) => noticeId === row.noticeId);
    if (!found) return row;
    const { source, status, decider } = found;
    return {
      ...row,
      title: `${source} asked for a decision: ${OUTCOMES[status]}${decider ? ` by ${decider}` : ''}`,
      text: row.text.replace(/\n\nTime to answer: .*$/, ''),
    };
  });
}

/** So does a failure that a retry has recovered. */
async function withRecoveries(
  { db }: Context,
  page: Page<Notification & Told>,
): Promise<Page<Notification & Told>> {
  const recovered = await runSql<{ id: string }>(
    db.manager,
    `SELECT n.id FROM notices n JOIN runs r ON r.id = n.run_id
     WHERE n.id = ANY($1) AND n.event = 'failed' AND r.parent_id IS NULL AND ${FAILURE_STATE} = 'recovered'`,
    [page.nodes.map(({ noticeId }) => noticeId)],
  );
  return mapPage(page, (row) =>
    recovered.some(({ id }) => id === row.noticeId)
      ? { ...row, title: `${row.title}, and a retry has recovered it` }
      : row,
  );
}

export async function listNotifications(
  ctx: Context,
  request: { unread?: boolean | null } & PageRequest,
): Promise<Page<Notification & Told>> {
  const query = queryNotifications(ctx);
  if (request.unread) query.andWhere({ readAt: IsNull() });
  const page = await withMessages(ctx, await paginate(query, request));
  return withRecoveries(ctx, await withOutcomes(ctx, page));
}

export function countUnread(ctx: Context): Promise<number> {
  return queryNotifications(ctx).andWhere({ readAt: IsNull() }).getCount();
}

/** All of the actor's, unless some are named. Returns how many are unread afterwards. */
export async function markRead(ctx: Context, ids?: string[] | null): Promise<number> {
  const { workspaceId, userId } = ctx.actor;
  const where = { workspaceId, userId, readAt: IsNull(), ...(ids && { id: In(ids.filter(isId)) }) };
  await ctx.db.manager.update(Notification, where, { readAt: new Date() });
  ctx.wakeups.notify(topics.notifications(workspaceId));
  return countUnread(ctx);
}

export function followNotifications(
  follower: Follower,
): AsyncGenerator<{ revision: string; unread: number }> {
  return followChanges(follower, topics.notifications(follower.context.actor.workspaceId), async (ctx) => {
    const [unread, { endCursor }] = await Promise.all([
      countUnread(ctx),
      paginate(queryNotifications(ctx), { first: 1 }),
    ]);
    return { unread, revision: `${unread} ${endCursor}` };
  });
}
