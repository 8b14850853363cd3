import {
  cutText,
  ForgeError,
  HANDOFF_STEP,
  isHandoff,
  isOpenIssue,
  LIMITS,
  OPEN_CALL_STATUSES,
  WHOLE_STEP,
  type WorkRef,
} from '@forge/domain';
import { In } from 'typeorm';
import { Approval } from '../journal/approval-entity';
import { closeApproval } from '../journal/approvals';
import { updateCall } from '../journal/calls';
import { endRun } from '../journal/endings';
import { Call } from '../journal/entities';
import type { RunTransaction } from '../journal/transaction';
import { claimVisit, closeVisit, readVisit } from '../journal/visits';
import { requireLine } from '../platform/input';
import { BOOK_TO_RUN } from '../journal/spend';
import type { Context } from '../platform/platform';
import { findRows } from '../platform/rows';
import { changeIssue, type IssueChange, type OpenRun, requireText } from './change';
import type { Issue } from './entities';
import { HANDOFF_WAKE_KEY, hear, readHolder, requireAssignee } from './handoff';

interface Report {
  id: string;
  /** The run that the work was for. With it, a late report cannot land on a later assignment. */
  runId?: string | null;
  /** Totals so far, not increments. */
  inputTokens?: number | null;
  outputTokens?: number | null;
  costUsd?: number | null;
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
    // A report gives totals, and the ledger takes what they add. A cost settles the unknown one that was booked at first.
    `WITH booked AS (${BOOK_TO_RUN}, 'reported', coalesce($4::numeric - r.cost_usd, 0),
         coalesce(round($2::numeric) - r.input_tokens, 0), coalesce(round($3::numeric) - r.output_tokens, 0)
       FROM runs r WHERE r.id = $1 AND ($4 <> r.cost_usd OR round($2) <> r.input_tokens OR round($3) <> r.output_tokens)),
     known AS (UPDATE ledger_entries e SET cost_usd = 0 FROM runs r WHERE r.id = $1 AND r.cost_unknown AND $4 IS NOT NULL
       AND (e.workspace_id, e.run_id) = (r.workspace_id, r.id) AND e.at >= r.created_at AND e.cost_usd IS NULL)
     UPDATE runs SET input_tokens = coalesce(round($2::numeric), input_tokens), cost_usd = coalesce($4, cost_usd),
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
    await confirmDelivery(run.tx, run.id);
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

/** A receiver that reports has the post, whatever it answered, so any question about that is settled. */
async function confirmDelivery(tx: RunTransaction, runId: string): Promise<void> {
  for (const call of await findRows(tx.manager, Call, { runId, status: In(OPEN_CALL_STATUSES) })) {
    if (call.sends === 0) continue;
    await updateCall(tx, call, { status: 'succeeded', result: { text: '', structured: null }, error: null });
  }
  for (const question of await findRows(tx.manager, Approval, { runId, status: 'pending' })) {
    await closeApproval(tx, question, { status: 'withdrawn', comment: 'The receiver has reported.' });
    await tx.post({ kind: 'wake', runId, key: question.id });
  }
}

async function endHandoff({ id: runId, tx }: OpenRun, summary: string, failed: boolean): Promise<void> {
  const ref: WorkRef = { runId, stepId: HANDOFF_STEP, visit: 1, count: 1, item: WHOLE_STEP, attempt: 1 };
  // No worker may have got to it yet.
  if (!(await readVisit(tx.manager, ref))) await claimVisit(tx, ref);
  await confirmDelivery(tx, runId);
  for (const unsent of await findRows(tx.manager, Call, { runId, status: In(OPEN_CALL_STATUSES) })) {
    await updateCall(tx, unsent, { status: 'abandoned' });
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
