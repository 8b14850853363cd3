import type { JsonObject } from '@forge/domain';
import type { Issue } from '../issues/entities';
import { getIssue, issueUrl, listIssueEntries } from '../issues/find';
import { findParties, writerOf } from '../issues/parties';
import type { PageRequest } from '../platform/paging';
import type { Context } from '../platform/platform';
import { findRuns } from '../runs/find';
import { runRows } from './run-views';
import { compact, nextOf } from './tool';

/** Issues as a model reads them in a list. */
export async function issueRows(ctx: Context, issues: Issue[]): Promise<JsonObject[]> {
  const parties = await findParties(
    ctx.db.manager,
    ctx.actor,
    issues.map(({ assigneeId }) => assigneeId),
  );
  const runs = await runRows(
    ctx,
    await findRuns(
      ctx,
      issues.flatMap(({ runId }) => runId ?? []),
    ),
  );
  return issues.map((issue) => {
    const { id, number, title, status, priority, assigneeId, runId } = issue;
    const assignee = parties.get(assigneeId ?? '')?.name ?? null;
    const run = runs.find((each) => each.id === runId) ?? null;
    return { id, number, title, status, priority, assignee, run, url: issueUrl(ctx, issue) };
  });
}

export async function issueRow(ctx: Context, issue: Issue): Promise<JsonObject> {
  const [row = {}] = await issueRows(ctx, [issue]);
  return row;
}

/** With its body, and a page of its activity, oldest first. */
export async function issueView(ctx: Context, request: PageRequest & { id: string }): Promise<JsonObject> {
  const issue = await getIssue(ctx, request.id);
  const page = await listIssueEntries(ctx, request);
  const named = page.nodes.flatMap((entry) => [writerOf(entry), entry.assigneeId]);
  const parties = await findParties(ctx.db.manager, ctx.actor, named);
  const activity = page.nodes.toReversed().map((entry) => {
    const value = parties.get(entry.assigneeId ?? '')?.name ?? entry.value;
    return {
      at: entry.createdAt.toISOString(),
      kind: entry.kind,
      by: parties.get(writerOf(entry) ?? '')?.name ?? null,
      ...(value && { value }),
      ...(entry.text && { text: compact(entry.text) }),
    };
  });
  return { ...(await issueRow(ctx, issue)), body: issue.body, activity, next: nextOf(page) };
}
