import { randomUUID } from 'node:crypto';
import { ForgeError, type IssuePriority, type IssueStatus, isOpenIssue } from '@forge/domain';
import { requireRole } from '../access/actors';
import { requireLine, withoutNul } from '../platform/input';
import { takeLock } from '../platform/locks';
import type { Context } from '../platform/platform';
import { assign, prepareAssignment } from './assign';
import { changeIssue, IssueChange, requireText } from './change';
import { Issue } from './entities';

interface NewIssue {
  title: string;
  body?: string | null;
  priority?: IssuePriority | null;
  /** An agent's or workflow's name, or a member's email or id. */
  assignee?: string | null;
}

interface IssueEdit {
  id: string;
  title?: string | null;
  body?: string | null;
  /** The texts that the edit was made on. With one, the edit never replaces a different one. */
  baseTitle?: string | null;
  baseBody?: string | null;
  status?: IssueStatus | null;
  priority?: IssuePriority | null;
}

function requireBody(body: string): string {
  return withoutNul(requireText(body, 'body', { mayBeEmpty: true }));
}

/** With an assignee that cannot take it, nothing is filed. */
export async function createIssue(ctx: Context, input: NewIssue): Promise<Issue> {
  const { workspaceId, userId: authorId, agent } = ctx.actor;
  requireRole(ctx.actor, 'member');
  const fields = {
    id: randomUUID(),
    title: requireLine(input.title, 'title'),
    body: requireBody(input.body ?? ''),
    priority: input.priority ?? 'normal',
  };
  const assignment = input.assignee ? await prepareAssignment(ctx, input.assignee) : undefined;
  const filed = await ctx.db.transaction(async (manager) => {
    await takeLock(manager, `issues:${workspaceId}`);
    const number = ((await manager.maximum(Issue, 'number', { workspaceId })) ?? 0) + 1;
    await manager.insert(Issue, {
      ...fields,
      workspaceId,
      number,
      status: 'todo',
      authorId,
      agentId: agent?.id,
    });
    const change = new IssueChange(ctx, manager, await manager.findOneByOrFail(Issue, { id: fields.id }));
    await change.log({ kind: 'created' });
    await change.audit('issue.created');
    if (assignment) await assign(change, assignment);
    return change;
  });
  filed.announce();
  return filed.issue;
}

/** Such a run ends by itself, with its summary. One that waits for a report would wait for ever. */
function isItsOwnDoing({ ctx: { actor }, issue, run }: IssueChange): boolean {
  if (actor.within) return actor.within.rootId === run?.id;
  return run?.path === 'runtime' && actor.agent?.id === issue.assigneeId;
}

function requireBases(
  { title, body }: Issue,
  { baseTitle, baseBody }: IssueEdit,
  edited: ('title' | 'body')[],
): void {
  const isOutdated = { title: (baseTitle ?? title) !== title, body: (baseBody ?? body) !== body };
  const fields = edited.filter((field) => isOutdated[field]);
  if (fields.length === 0) return;
  const what = fields.map((field) => (field === 'body' ? 'description' : field)).join(' and ');
  const message = `Nothing was saved: someone changed the ${what} while you were editing.`;
  throw new ForgeError('CONFLICT', message, { latest: { title, body } });
}

/** Closing an issue stops its run, unless that run closes it. */
export function updateIssue(ctx: Context, input: IssueEdit): Promise<Issue> {
  return changeIssue(ctx, input.id, async (change) => {
    const { issue } = change;
    const { status, priority } = input;
    const text = {
      title: requireLine(input.title ?? issue.title, 'title'),
      body: requireBody(input.body ?? issue.body),
    };
    const edited = (['title', 'body'] as const).filter((field) => text[field] !== issue[field]);
    requireBases(issue, input, edited);
    if (edited.length > 0) {
      await change.set(text);
      await change.log({ kind: 'edited', value: edited.join(' and ') });
    }
    if (priority && priority !== issue.priority) {
      await change.set({ priority });
      await change.log({ kind: 'priority', value: priority });
    }
    if (status && status !== issue.status) {
      await change.set({ status });
      await change.log({ kind: 'status', value: status });
      if (!isOpenIssue(status) && !isItsOwnDoing(change)) await change.stopRun('closed the issue');
    }
  });
}

export function commentOnIssue(ctx: Context, { id, text }: { id: string; text: string }): Promise<Issue> {
  return changeIssue(ctx, id, (change) => change.log({ kind: 'comment', text: requireText(text, 'text') }));
}
