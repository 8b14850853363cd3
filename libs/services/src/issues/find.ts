import type { IssuePriority, IssueStatus } from '@forge/domain';
import { In, IsNull, type SelectQueryBuilder } from 'typeorm';
import { followChanges, type Follower } from '../platform/follow';
import { containing, notFound, requireId } from '../platform/input';
import { type Page, type PageRequest, paginate } from '../platform/paging';
import type { Context, Platform } from '../platform/platform';
import { oneRow } from '../platform/sql';
import { topics } from '../platform/topics';
import { visibleRun } from '../runs/find';
import { Issue, IssueEntry } from './entities';
import { findAssignee } from './parties';

interface IssueFilter extends PageRequest {
  status?: IssueStatus[] | null;
  priority?: IssuePriority | null;
  assignee?: string | null;
  /** Assigned to the actor or, for an agent, to that agent. */
  mine?: boolean | null;
  unassigned?: boolean | null;
  /** Part of the title or body, or the number. */
  search?: string | null;
}

/** Everyone in a workspace sees its issues, but for a key that is limited to workflows. */
function queryIssues({ db, actor }: Context): SelectQueryBuilder<Issue> {
  return db.createQueryBuilder(Issue, 'i').where(actor.only ? 'false' : { workspaceId: actor.workspaceId });
}

function numberIn(text: string): number | undefined {
  return /^#?\d{1,9}$/.test(text) ? Number(text.replace('#', '')) : undefined;
}

/** By its id, or its number with or without a `#`. */
export async function getIssue(ctx: Context, ref: string): Promise<Issue> {
  const number = numberIn(ref);
  const issue = await queryIssues(ctx)
    .andWhere(number === undefined ? { id: requireId(ref, 'issue') } : { number })
    .getOne();
  if (!issue) throw notFound('issue');
  return issue;
}

export function findIssues(ctx: Context, ids: readonly string[]): Promise<Issue[]> {
  return queryIssues(ctx)
    .andWhere({ id: In(ids) })
    .getMany();
}

export async function listIssues(ctx: Context, filter: IssueFilter): Promise<Page<Issue>> {
  const { status, priority, assignee, mine, unassigned, search } = filter;
  const query = queryIssues(ctx);
  if (status?.length) query.andWhere({ status: In([...new Set(status)]) });
  if (priority) query.andWhere({ priority });
  if (assignee) query.andWhere({ assigneeId: (await findAssignee(ctx, assignee)).id });
  if (mine) query.andWhere({ assigneeId: ctx.actor.agent?.id ?? ctx.actor.userId });
  if (unassigned) query.andWhere({ assigneeId: IsNull() });
  if (search) {
    query.andWhere('(i.title ILIKE :text OR i.body ILIKE :text OR i.number = :number)', {
      text: containing(search),
      number: numberIn(search) ?? 0,
    });
  }
  return paginate(query, filter);
}

/** Newest first. A summary is its run's output, so it shows only to those who can see that run. */
export async function listIssueEntries(
  ctx: Context,
  request: PageRequest & { id: string },
): Promise<Page<IssueEntry>> {
  const query = ctx.db
    .createQueryBuilder(IssueEntry, 'e')
    .where({ issueId: (await getIssue(ctx, request.id)).id })
    .andWhere(
      `(e.run_id IS NULL OR EXISTS (SELECT FROM runs r WHERE r.id = e.run_id AND ${visibleRun('r', ctx.actor)}))`,
    );
  return paginate(query, request);
}

export function followIssues(follower: Follower): AsyncGenerator<{ revision: string }> {
  return followChanges(follower, topics.issues(follower.context.actor.workspaceId), async ({ db, actor }) => {
    const summary = await oneRow<{ revision: string }>(
      db.manager,
      `SELECT concat(count(*), '/', sum(revision)) AS revision FROM issues WHERE workspace_id = $1`,
      [actor.workspaceId],
    );
    return summary;
  });
}

export function issueUrl({ settings }: Platform, { id }: Pick<Issue, 'id'>): string {
  return `${settings.publicUrl}/issues/${id}`;
}
