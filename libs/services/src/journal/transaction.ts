import { hasEnded, type InnerPart, type RunEvent, WHOLE_STEP, type WorkRef } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { type Message, post, type Posted } from '../platform/outbox';
import type { Pipeline } from '../platform/pipeline';
import type { Platform } from '../platform/platform';
import { topics } from '../platform/topics';

/** A top-level run and every run under it. */
export interface RunTree {
  rootId: string;
  workspaceId: string;
}

/** The run's workspace was deleted. */
export class RunGone extends Error {}

/** One change to a tree of runs, with the events and messages that belong to it. */
export class RunTransaction {
  readonly posted: Posted[] = [];
  readonly topics = new Set<string>();
  /** Metrics, logs and spans, which tell only of what has been committed. */
  readonly reports: ((platform: Platform) => void)[] = [];
  /** Whoever cancels a run in this transaction has asked for its steps to be undone. */
  undoesCancelled = false;
  /** The visit or item that it has begun, if any. */
  begun?: WorkRef;
  private readonly events = new Map<string, RunEvent[]>();
  private readonly inDoubt = new Set<string>();

  constructor(
    private readonly pipeline: Pipeline,
    readonly tree: RunTree,
    /** The database's clock, which every process shares. */
    readonly now: Date,
    /** The tree's branches that send nothing more, and end once their calls are back. */
    public windingDown: string[] = [],
    /** Read with the lock, so that a workspace with no budget pays for no query about them. */
    readonly hasBudgets: boolean = false,
  ) {}

  get manager(): EntityManager {
    return this.pipeline.manager;
  }

  query<T>(sql: string, parameters: unknown[]): Promise<T[]> {
    return this.pipeline.query<T>(sql, parameters);
  }

  /** For a write whose answer is not needed. */
  send(sql: string, parameters: unknown[]): void {
    this.pipeline.send(sql, parameters);
  }

  after(ms: number): Date {
    return new Date(this.now.getTime() + ms);
  }

  emit(runId: string, event: RunEvent): void {
    const events = this.events.get(runId) ?? [];
    events.push(event);
    this.events.set(runId, events);
    this.topics.add(topics.run(runId));
    if (event.type !== 'text') this.topics.add(topics.progress(this.tree.workspaceId));
    if (event.type === 'run.status') this.topics.add(topics.runs(this.tree.workspaceId));
    if (event.type === 'run.status' && hasEnded(event.status)) this.topics.add(topics.runEnd(runId));
    if (event.type === 'approval.status') this.topics.add(topics.approvals(this.tree.workspaceId));
  }

  /** Sent to Temporal after the commit, or by the sweep if that fails. */
  async post(message: Message): Promise<void> {
    this.posted.push(await post(this.manager, message));
  }

  /** The run may have gone from running to waiting, or back. */
  reconsider(runId: string): void {
    this.inDoubt.add(runId);
  }

  async flush(refresh: (tx: RunTransaction, runId: string) => Promise<void>): Promise<void> {
    // A refresh can put the parent in doubt, which this loop then reaches.
    for (const runId of this.inDoubt) {
      this.inDoubt.delete(runId);
      await refresh(this, runId);
    }
    await this.tellOwners();
    for (const [runId, events] of this.events) {
      this.send(
        `WITH run AS (UPDATE runs SET last_seq = last_seq + $2 WHERE id = $1 RETURNING last_seq)
         INSERT INTO run_events (run_id, seq, event)
         SELECT $1, last_seq - $2 + n, event::json FROM run, unnest($3::text[]) WITH ORDINALITY e(event, n)`,
        [runId, events.length, events.map((event) => JSON.stringify(event))],
      );
    }
  }

  /** Whoever follows a run also hears of the steps and questions in its blocks and branches. */
  private async tellOwners(): Promise<void> {
    const isNews = (event: RunEvent): boolean =>
      event.type === 'approval.status' || (event.type === 'step.status' && event.item === WHOLE_STEP);
    const ids = [...this.events].flatMap(([id, events]) =>
      id !== this.tree.rootId && events.some(isNews) ? id : [],
    );
    if (ids.length === 0) return;
    const parts = await this.query<{ runId: string; ownerId: string; part: InnerPart }>(
      `SELECT r.id AS "runId", r.owner_id AS "ownerId", r.part FROM runs r JOIN runs owner ON owner.id = r.owner_id
       WHERE r.id = ANY($1) AND owner.ended_at IS NULL`,
      [ids],
    );
    for (const { runId, ownerId, part } of parts) {
      for (const event of this.events.get(runId)?.filter(isNews) ?? []) {
        const place = { runId, name: part.branch, item: part.item };
        const isStep = event.type === 'step.status';
        this.emit(
          ownerId,
          isStep ? { type: 'part.status', ...place, stepId: event.stepId, status: event.status } : event,
        );
      }
    }
  }
}
