import { hasEnded, type RunEvent } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { afterCommit } from '../platform/joined';
import type { Platform } from '../platform/platform';
import { dispatch, type Message, post, type Posted } from './outbox';
import { inPipeline, type Pipeline } from './pipeline';
import { refreshStatus } from './status';
import { topics } from './topics';

/** A top-level run and every run under it. */
export interface RunTree {
  rootId: string;
  workspaceId: string;
}

export type Reader = Pick<Pipeline, 'query'>;

/** The run's workspace was deleted. */
export class RunGone extends Error {}

/** One change to a tree of runs, with the events and messages that belong to it. */
export class RunTransaction {
  readonly posted: Posted[] = [];
  readonly topics = new Set<string>();
  /** Metrics, logs and spans, which tell only of what has been committed. */
  readonly reports: ((platform: Platform) => void)[] = [];
  private readonly events = new Map<string, RunEvent[]>();
  private readonly inDoubt = new Set<string>();

  constructor(
    private readonly pipeline: Pipeline,
    readonly tree: RunTree,
    /** The database's clock, which every process shares. */
    readonly now: Date,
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

  async flush(): Promise<void> {
    // A refresh can put the parent in doubt, which this loop then reaches.
    for (const runId of this.inDoubt) {
      this.inDoubt.delete(runId);
      await refreshStatus(this, runId);
    }
    for (const [runId, events] of this.events) {
      this.send(
        `WITH run AS (UPDATE runs SET last_seq = last_seq + $2 WHERE id = $1 RETURNING last_seq)
         INSERT INTO run_events (run_id, seq, event)
         SELECT $1, last_seq - $2 + n, event::json FROM run, unnest($3::text[]) WITH ORDINALITY e(event, n)`,
        [runId, events.length, events.map((event) => JSON.stringify(event))],
      );
    }
  }
}

/**
 * Every write to a run goes through here. Locking the root puts a tree's writes in one order, which
 * makes event numbers gapless, decisions and spend reservations atomic, and deadlocks impossible.
 */
export async function inRunTree<T, Seen = undefined>(
  platform: Platform,
  tree: RunTree,
  work: (tx: RunTransaction, seen: Seen) => Promise<T>,
  /** A read that goes out with the lock, and is made once that is held. */
  look?: (reader: Reader) => Promise<Seen>,
): Promise<T> {
  const { tx, result } = await inPipeline(platform.db, async (pipeline) => {
    const [[root], seen] = await Promise.all([
      pipeline.query<{ now: Date }>(
        'SELECT clock_timestamp() AS now FROM (SELECT FROM runs WHERE id = $1 FOR NO KEY UPDATE) locked',
        [tree.rootId],
      ),
      look?.(pipeline),
    ]);
    if (!root) throw new RunGone();
    const tx = new RunTransaction(pipeline, tree, root.now);
    const result = await work(tx, seen as Seen);
    await tx.flush();
    return { tx, result };
  });
  for (const topic of tx.topics) platform.wakeups.notify(topic);
  for (const message of tx.posted) dispatch(platform, message);
  for (const report of tx.reports) await afterCommit(platform, report);
  return result;
}
