import {
  cutText,
  dispatchPathOf,
  ForgeError,
  HANDOFF_STEP,
  isHandoff,
  isOpenIssue,
  LIMITS,
  OPEN_CALL_STATUSES,
  WHOLE_STEP,
  type WorkRef,
} from '@forge/domain';
import { type EntityManager, In } from 'typeorm';
import { requireRole } from '../access/actors';
import { updateCall } from '../journal/calls';
import { endRun } from '../journal/endings';
import { asJson, findRows, queryRows } from '../journal/rows';
import { claimVisit, closeVisit, readVisit } from '../journal/visits';
import { requireLine } from '../platform/input';
import type { Context } from '../platform/platform';
import { Call } from '../runs/entities';
import { assign, type Assignment, prepareAssignment } from './assign';
import { changeIssue, type IssueChange, type OpenRun, requireText } from './change';
import type { Issue } from './entities';

// What someone who works on an issue outside Forge tells it. None of it needs Temporal or a worker.

export const HANDOFF_WAKE_KEY = 'handoff';

export interface Report {
  id: string;
  /** The run that the work was for. With it, a late report cannot land on a later assignment. */
  runId?: string | null;
  /** Totals so far, not increments. */
  inputTokens?: number | null;
  outputTokens?: number | null;
  costUsd?: number | null;
}

interface Holder {
  userId: string;
  apiKeyId: string | null;
  progress: string | null;
}

/** Who claimed the run, or last reported on it. */
export async function readHolder(manager: EntityManager, runId: string): Promise<Holder | undefined> {
  const sql =
    'SELECT user_id AS "userId", api_key_id AS "apiKeyId", progress FROM handoffs WHERE run_id = $1';
  return (await queryRows<Holder>(manager, sql, [runId]))[0];
}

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

function requireAssignee({ ctx: { actor }, issue }: IssueChange, run: OpenRun): void {
  if (run.visible && (!actor.agent || actor.agent.id === issue.assigneeId)) return;
  throw new ForgeError('FORBIDDEN', 'This issue is assigned to another agent.');
}

async function hear(
  { ctx: { actor }, manager }: IssueChange,
  runId: string,
  progress?: string,
): Promise<void> {
  await manager.query(
    `INSERT INTO handoffs AS h (run_id, user_id, api_key_id, progress, heard_at) VALUES ($1, $2, $3, $4, now())
     ON CONFLICT (run_id) DO UPDATE SET user_id = $2, api_key_id = $3, progress = coalesce($4, h.progress), heard_at = now()`,
    [runId, actor.userId, actor.apiKeyId, asJson(progress)],
  );
}

async function stopWaiting({ id, tx }: OpenRun): Promise<void> {
  const sql = `UPDATE run_visits SET wait_reason = 'report' WHERE run_id = $1 AND wait_reason = 'claim' RETURNING item`;
  if ((await tx.query(sql, [id])).length > 0) tx.reconsider(id);
  // The watchdog may be in a long sleep.
  await tx.post({ kind: 'wake', runId: id, key: HANDOFF_WAKE_KEY });
}

/** The open run that the actor may report on. */
async function requireHeld(change: IssueChange, { runId }: Report): Promise<OpenRun> {
  const { run, manager, ctx } = change;
  if (!run || (runId && runId.toLowerCase() !== run.id)) {
    throw new ForgeError(
      'GONE',
      'That run of this issue is not open: it has ended or been stopped. Stop working on it.',
    );
  }
  requireAssignee(change, run);
  if (!isHandoff(run.path)) {
    throw new ForgeError(
      'CONFLICT',
      "Forge follows this issue's run itself, and takes its final reply as the summary.",
    );
  }
  if (run.path === 'webhook') {
    // Or a former assignee's report would count as this one's.
    if (runId || ctx.actor.agent) return run;
    throw new ForgeError('BAD_INPUT', 'Give the runId that was posted to you.', { field: 'runId' });
  }
  const holder = await readHolder(manager, run.id);
  if (!holder) throw new ForgeError('CONFLICT', 'Claim this issue first.');
  if (holder.userId === ctx.actor.userId && holder.apiKeyId === ctx.actor.apiKeyId) return run;
  throw new ForgeError('FORBIDDEN', 'This issue was claimed with another key.');
}

async function recordUsage(
  { id, tx }: OpenRun,
  { inputTokens, outputTokens, costUsd }: Report,
): Promise<void> {
  for (const [field, value] of Object.entries({ inputTokens, outputTokens, costUsd })) {
    if ((value ?? 0) >= 0 && (value ?? 0) < 1e11) continue;
    throw new ForgeError('BAD_INPUT', `${field} must be from 0 to 100 billion.`, { field });
  }
  await tx.query(
    `UPDATE runs SET input_tokens = coalesce(round($2::numeric), input_tokens), cost_usd = coalesce($4, cost_usd),
       output_tokens = coalesce(round($3::numeric), output_tokens), cost_unknown = cost_unknown AND $4::numeric IS NULL
     WHERE id = $1`,
    [id, inputTokens, outputTokens, costUsd],
  );
}

/** Each report also tells the watchdog that the agent is alive. */
export function reportProgress(ctx: Context, report: Report & { step?: string | null }): Promise<Issue> {
  return changeIssue(ctx, report.id, async (change) => {
    const step = report.step ? requireLine(report.step, 'step', LIMITS.progressChars) : undefined;
    if (!change.issue.runId && !report.runId) return requireOwn(change);
    const run = await requireHeld(change, report);
    if (step && step !== (await readHolder(change.manager, run.id))?.progress) {
      run.tx.emit(run.id, { type: 'notice', visit: 1, item: WHOLE_STEP, message: step });
    }
    await hear(change, run.id, step);
    await recordUsage(run, report);
  });
}

/** Ends the issue's run, whose end posts the summary. An issue that a person has is closed with a comment. */
export function completeIssue(
  ctx: Context,
  report: Report & { summary: string; failed?: boolean | null },
): Promise<Issue> {
  return changeIssue(ctx, report.id, async (change) => {
    const summary = requireText(report.summary, 'summary');
    if (!change.issue.runId && !report.runId) return completeOwn(change, summary, report.failed ?? false);
    const run = await requireHeld(change, report);
    await hear(change, run.id);
    await recordUsage(run, report);
    await endHandoff(run, summary, report.failed ?? false);
    await change.audit('issue.completed', { runId: run.id, failed: report.failed ?? false });
  });
}

/** An issue that a person has claimed has no run. */
function requireOwn({ issue, ctx }: IssueChange): void {
  if (!isOpenIssue(issue.status)) throw new ForgeError('GONE', `This issue is ${issue.status} already.`);
  if (ctx.actor.agent || issue.assigneeId !== ctx.actor.userId) {
    throw new ForgeError('CONFLICT', 'This issue is not assigned to you. Claim it first.');
  }
}

async function completeOwn(change: IssueChange, text: string, failed: boolean): Promise<void> {
  const { issue } = change;
  requireOwn(change);
  const status = failed ? 'todo' : 'done';
  await change.log({ kind: 'comment', text });
  if (status !== issue.status) await change.log({ kind: 'status', value: status });
  await change.set({ status });
  await change.audit('issue.completed', { failed });
}

async function endHandoff({ id: runId, tx }: OpenRun, summary: string, failed: boolean): Promise<void> {
  const ref: WorkRef = { runId, stepId: HANDOFF_STEP, visit: 1, count: 1, item: WHOLE_STEP, attempt: 1 };
  // No worker may have got to it yet.
  if (!(await readVisit(tx.manager, ref))) await claimVisit(tx, ref);
  // A receiver can report before it answers the post, which has then certainly arrived.
  for (const call of await findRows(tx.manager, Call, { runId, status: In(OPEN_CALL_STATUSES) })) {
    await updateCall(tx, call, { status: call.sends > 0 ? 'succeeded' : 'abandoned' });
  }
  const end = failed
    ? ({
        status: 'failed',
        error: { code: 'agent_failed', message: cutText(summary, LIMITS.toolTextChars) },
      } as const)
    : ({ status: 'succeeded', output: summary } as const);
  closeVisit(tx, ref, end);
  await tx.query('UPDATE runs SET started_at = coalesce(started_at, $2) WHERE id = $1', [runId, tx.now]);
  await endRun(tx, runId, end);
  await tx.post({ kind: 'wake', runId, key: HANDOFF_WAKE_KEY });
}
