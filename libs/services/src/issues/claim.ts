import { dispatchPathOf, ForgeError, isOpenIssue } from '@forge/domain';
import { requireRole } from '../access/actors';
import type { Context } from '../platform/platform';
import { assign, type Assignment, prepareAssignment } from './assign';
import { changeIssue, type IssueChange, type OpenRun } from './change';
import type { Issue } from './entities';
import { HANDOFF_WAKE_KEY, hear, readHolder, requireAssignee } from './handoff';

/** Takes an issue that waits for a claim, or that nobody has. Of several claimants, one wins. */
export async function claimIssue(ctx: Context, { id }: { id: string }): Promise<Issue> {
  const { agent, userId } = ctx.actor;
  requireRole(ctx.actor, 'member');
  // A run that waits was pinned when it was assigned, so what is wrong with the agent today matters only for a new one.
  const own = agent ? prepareAssignment(ctx, agent.name) : Promise.resolve({ assigneeId: userId });
  await own.catch(() => undefined);
  return changeIssue(ctx, id, async (change) => {
    const { issue, run } = change;
    if (!isOpenIssue(issue.status)) throw new ForgeError('CONFLICT', `This issue is ${issue.status}.`);
    if (run) await requireUnclaimed(change, run);
    else await takeOn(change, await own);
    if (issue.runId) await hear(change, issue.runId);
    if (run) await stopWaiting(run);
    await change.set({ status: 'inProgress' });
    await change.log({ kind: 'claimed', runId: issue.runId });
    await change.audit('issue.claimed', { runId: issue.runId });
  });
}

async function requireUnclaimed(change: IssueChange, run: OpenRun): Promise<void> {
  requireAssignee(change, run);
  if (run.path !== 'claim')
    throw new ForgeError('CONFLICT', 'Its assignee is already at work on this issue.');
  if (await readHolder(change.manager, run.id)) throw alreadyClaimed();
}

function alreadyClaimed(): ForgeError {
  return new ForgeError('CONFLICT', 'This issue has been claimed already. Take another.');
}

/** For an issue with no open run: the claimant becomes its assignee. */
async function takeOn(change: IssueChange, own: Assignment): Promise<void> {
  const { assigneeId, status } = change.issue;
  if (assigneeId && assigneeId !== own.assigneeId) {
    throw new ForgeError('CONFLICT', 'This issue is assigned to someone else.');
  }
  const agent = own.pinned?.byId(own.assigneeId);
  if (agent && dispatchPathOf(agent) !== 'claim') {
    throw new ForgeError('BAD_INPUT', `${agent.name} does not claim its work: that takes "connection: mcp".`);
  }
  if (agent && change.issue.runId) {
    throw new ForgeError(
      'CONFLICT',
      'Your run of this issue has ended. It is yours again once a person assigns it again.',
    );
  }
  if (!agent && assigneeId && status === 'inProgress') throw alreadyClaimed();
  await assign(change, own);
}

async function stopWaiting({ id, tx }: OpenRun): Promise<void> {
  const sql = `UPDATE run_visits SET wait_reason = 'report' WHERE run_id = $1 AND wait_reason = 'claim' RETURNING item`;
  if ((await tx.query(sql, [id])).length > 0) tx.reconsider(id);
  // The watchdog may be in a long sleep.
  await tx.post({ kind: 'wake', runId: id, key: HANDOFF_WAKE_KEY });
}
