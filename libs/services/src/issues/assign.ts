import {
  asDispatched,
  briefAsText,
  dispatchPathOf,
  firstPosition,
  ForgeError,
  hasOwnSteps,
  isHandoff,
  isOpenIssue,
  type IssueBrief,
  LIMITS,
  outlineOf,
  type PinnedSet,
  type Runnable,
} from '@forge/domain';
import { In } from 'typeorm';
import { requireRole } from '../access/actors';
import { startOf } from '../journal/plan';
import { BOOK_TO_RUN } from '../journal/spend';
import { raiseNotice } from '../notices/raise';
import { post } from '../platform/outbox';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { composeRun, insertRun } from '../runs/compose';
import { pinForStart } from '../runs/start';
import { changeIssue, type IssueChange } from './change';
import { type Issue, IssueEntry } from './entities';
import { issueUrl } from './find';
import { findAssignee, findParties, requireAble, writerOf } from './parties';

export interface Assignment {
  assigneeId: string;
  /** Absent for a person. */
  pinned?: PinnedSet;
}

/** Without an assignee, it unassigns. */
export async function assignIssue(
  ctx: Context,
  input: { id: string; assignee?: string | null },
): Promise<Issue> {
  requireRole(ctx.actor, 'member');
  const assignment = input.assignee ? await prepareAssignment(ctx, input.assignee) : undefined;
  return changeIssue(ctx, input.id, (change) => assign(change, assignment));
}

/** All that can be refused, and all that needs a connection of its own, comes before the locks. */
export async function prepareAssignment(ctx: Context, handle: string): Promise<Assignment> {
  const assignee = await findAssignee(ctx, handle);
  requireAble(assignee);
  if (!assignee.definition) return { assigneeId: assignee.id };
  const pinned = await pinForStart(ctx, assignee.definition);
  const refusal = whyNotAssignable(pinned.byId(assignee.id));
  if (refusal) throw new ForgeError('BAD_INPUT', refusal, { field: 'assignee' });
  return { assigneeId: assignee.id, pinned };
}

function whyNotAssignable(definition: Runnable): string | undefined {
  const { name, variables = {}, limits } = definition;
  const required = Object.keys(variables).filter((key) => variables[key]?.default === undefined);
  if (required.length > 0) {
    return `${name} needs variables, which an issue does not give. Give them defaults: ${required.join(', ')}.`;
  }
  if (isHandoff(dispatchPathOf(definition)) && limits?.spendUsd !== undefined) {
    return `${name} has a spend cap, which cannot be enforced on work outside Forge. Remove limits.spendUsd.`;
  }
  return undefined;
}

/** Stops the old run and opens the new one in one commit, so that an issue never has two. */
export async function assign(change: IssueChange, assignment: Assignment | undefined): Promise<void> {
  const { issue } = change;
  const assigneeId = assignment?.assigneeId ?? null;
  // A repeated request dispatches nothing. The same agent gets it again only if it is open with no run.
  const idle = assignment?.pinned && !change.run && isOpenIssue(issue.status);
  if (assigneeId === issue.assigneeId && !idle) return;

  await change.stopRun(assigneeId ? 'reassigned the issue' : 'unassigned the issue');
  await change.log({ kind: 'assigned', assigneeId });
  await change.set({
    assigneeId,
    runId: null,
    ...(isOpenIssue(issue.status) && { status: 'todo' }),
  });
  if (assignment?.pinned)
    await openRun(change, assignment.pinned, assignment.pinned.byId(assignment.assigneeId));
  else if (assigneeId) await tellAssignee(change, assigneeId);
  await change.audit(assigneeId ? 'issue.assigned' : 'issue.unassigned', { assigneeId, runId: issue.runId });
}

async function tellAssignee(
  { ctx: { actor }, manager, issue, posted }: IssueChange,
  recipientId: string,
): Promise<void> {
  if (recipientId === actor.userId && !actor.agent) return;
  const { id: issueId, workspaceId } = issue;
  // The assignee may not be allowed to see the agent, so it goes unnamed.
  const detail = actor.agent ? `An agent of ${actor.name}'s` : actor.name;
  posted.push(await raiseNotice(manager, { workspaceId, event: 'assigned', issueId, recipientId, detail }));
}

async function openRun(change: IssueChange, pinned: PinnedSet, assignee: Runnable): Promise<void> {
  const { ctx, manager, issue } = change;
  const dispatchPath = dispatchPathOf(assignee);
  const performed = asDispatched(assignee, dispatchPath);
  const brief = await briefOf(change, pinned.readsPrivately(assignee));
  // Steps read it by path. An agent with none has it as its prompt.
  const input = hasOwnSteps(performed) ? brief : briefAsText(brief);
  const newRun = {
    ...composeRun(ctx.actor, pinned, assignee.name, { input }),
    ...({ trigger: 'issue', issueId: issue.id, dispatchPath } as const),
    position: firstPosition(outlineOf(performed)),
    // Until the agent reports it.
    costUnknown: isHandoff(dispatchPath),
  };
  const run = await insertRun(manager, newRun);
  if (!run) throw new RangeError('A run without an idempotency key was taken for a repeat');
  if (newRun.costUnknown)
    await runSql(manager, `${BOOK_TO_RUN}, 'reported', NULL, 0, 0 FROM runs r WHERE r.id = $1`, [run.id]);
  change.posted.push(await post(manager, startOf(run, assignee)));
  await change.set({ runId: run.id, status: dispatchPath === 'claim' ? 'todo' : 'inProgress' });
}

/** With the comments, and the assignee's own earlier summaries: another agent's may be private. */
async function briefOf({ ctx, manager, issue }: IssueChange, isPrivate: boolean): Promise<IssueBrief> {
  const { id, number, title, body, priority, assigneeId } = issue;
  // A private run's summary goes only into another private run of the same person.
  const readable = await runSql<{ id: string }>(
    manager,
    `SELECT r.id FROM issue_entries e JOIN runs r ON r.id = e.run_id
     WHERE e.issue_id = $1 AND e.kind = 'summary' AND (r.private_to IS NULL OR r.private_to = $2)`,
    [id, isPrivate ? ctx.actor.userId : null],
  );
  const runId = In(readable.map((run) => run.id));
  const entries = await manager.find(IssueEntry, {
    where: [
      { issueId: id, kind: 'comment' },
      { issueId: id, kind: 'summary', value: 'succeeded', agentId: assigneeId ?? undefined, runId },
    ],
    order: { createdAt: 'DESC' },
    take: LIMITS.briefComments,
  });
  const writers = await findParties(manager, { ...ctx.actor, inPublic: true }, entries.map(writerOf));
  const comments = entries.toReversed().map((entry) => ({
    author: writers.get(writerOf(entry) ?? '')?.name ?? '',
    text: entry.text ?? '',
  }));
  return { id, number, title, body, priority, url: issueUrl(ctx, issue), comments };
}
