import { type DispatchPath, ForgeError, LIMITS } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import { recordAudit } from '../audit/record';
import { stopRun } from '../journal/endings';
import { inRunTree } from '../journal/in-run-tree';
import type { RunTransaction } from '../journal/transaction';
import { deliverSoon, type Posted } from '../platform/outbox';
import type { Context } from '../platform/platform';
import { insertRow, updateRows } from '../platform/rows';
import { runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { visibleRun } from '../runs/find';
import { Issue, IssueEntry } from './entities';
import { getIssue } from './find';

export interface OpenRun {
  id: string;
  path: DispatchPath;
  /** To the actor. */
  visible: boolean;
  /** Holds its lock. */
  tx: RunTransaction;
}

/** One transaction on an issue, which holds the issue's lock and its run's. */
export class IssueChange {
  /** For Temporal, after the commit. */
  readonly posted: Posted[] = [];

  constructor(
    readonly ctx: Context,
    readonly manager: EntityManager,
    readonly issue: Issue,
    public run?: OpenRun,
  ) {}

  async set(changes: Partial<Issue>): Promise<void> {
    await updateRows(this.manager, Issue, { id: this.issue.id }, changes);
    Object.assign(this.issue, changes);
  }

  async log(entry: Pick<IssueEntry, 'kind'> & Partial<IssueEntry>): Promise<void> {
    const { userId: authorId, agent } = this.ctx.actor;
    await insertRow(this.manager, IssueEntry, {
      ...entry,
      issueId: this.issue.id,
      authorId,
      agentId: agent?.id,
    });
    await touchIssue(this.manager, this.issue.id);
  }

  audit(action: string, details?: object): Promise<void> {
    const { id, number, title } = this.issue;
    const subject = { type: 'issue', id, name: `#${number} ${title}` };
    return recordAudit(this.manager, this.ctx.actor, { action, subject, details });
  }

  /** Whoever may change the issue may stop its run. `what` completes "Ada …". */
  async stopRun(what: string): Promise<void> {
    if (!this.run) return;
    const { id, tx } = this.run;
    const error = { code: 'cancelled', message: `${this.ctx.actor.name} ${what}.` } as const;
    await stopRun(tx, id, { status: 'cancelled', error });
    await recordAudit(this.manager, this.ctx.actor, {
      action: 'run.cancelled',
      subject: { type: 'run', id, name: id },
      details: { issue: this.issue.number },
    });
    this.run = undefined;
  }

  /** Call it after the commit. */
  announce(): void {
    const { workspaceId } = this.issue;
    for (const message of this.posted) deliverSoon(this.ctx, message);
    this.ctx.wakeups.notify(topics.issues(workspaceId));
    if (this.posted.length === 0) return;
    this.ctx.wakeups.notify(topics.runs(workspaceId));
    this.ctx.wakeups.notify(topics.progress(workspaceId));
  }
}

async function touchIssue(manager: EntityManager, id: string): Promise<void> {
  await runSql(
    manager,
    'UPDATE issues SET revision = revision + 1, updated_at = clock_timestamp() WHERE id = $1',
    [id],
  );
}

/** A run's end writes to its issue, so the run is always locked first. Returns the issue as it then stands. */
export async function changeIssue(
  ctx: Context,
  ref: string,
  work: (change: IssueChange) => Promise<void>,
): Promise<Issue> {
  requireRole(ctx.actor, 'member');
  for (;;) {
    const { id, runId, workspaceId } = await getIssue(ctx, ref);
    const attempt = async (manager: EntityManager, tx?: RunTransaction): Promise<IssueChange | undefined> => {
      const issue = await manager.findOneOrFail(Issue, {
        where: { id },
        lock: { mode: 'for_no_key_update' },
      });
      // It was assigned meanwhile, so the wrong run is locked.
      if (issue.runId !== runId) return undefined;
      const change = new IssueChange(ctx, manager, issue, tx && (await findOpenRun(ctx, tx)));
      await work(change);
      Object.assign(issue, await manager.findOneByOrFail(Issue, { id }));
      return change;
    };
    const change = await (runId
      ? inRunTree(ctx, { rootId: runId, workspaceId }, (tx) => attempt(tx.manager, tx))
      : ctx.db.transaction((manager) => attempt(manager)));
    if (!change) continue;
    change.announce();
    return change.issue;
  }
}

async function findOpenRun({ actor }: Context, tx: RunTransaction): Promise<OpenRun | undefined> {
  const [run] = await runSql<Omit<OpenRun, 'tx'>>(
    tx.manager,
    `SELECT r.id, r.dispatch_path AS path, ${visibleRun('r', actor)} AS visible
     FROM runs r WHERE r.id = $1 AND r.ended_at IS NULL`,
    [tx.tree.rootId],
  );
  return run && { ...run, tx };
}

/** Markdown that a person or an agent wrote. */
export function requireText(text: string, field: string, { mayBeEmpty = false } = {}): string {
  if (text.length > LIMITS.issueTextChars) {
    const limit = LIMITS.issueTextChars.toLocaleString('en');
    throw new ForgeError('TOO_LARGE', `The ${field} may have at most ${limit} characters.`, { field });
  }
  if (!mayBeEmpty && text.trim() === '')
    throw new ForgeError('BAD_INPUT', `The ${field} is empty.`, { field });
  return text;
}
