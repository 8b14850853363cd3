import { hasEnded, type RunEvent } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Platform } from '../platform/platform';
import { dispatch, type Message, post, type Posted } from './outbox';
import { queryPrepared } from './rows';
import { refreshStatus } from './status';
import { topics } from './topics';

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
  private readonly events = new Map<string, RunEvent[]>();
  private readonly inDoubt = new Set<string>();

  constructor(
    readonly manager: EntityManager,
    readonly tree: RunTree,
    /** The database's clock, which every process shares. */
    readonly now: Date,
  ) {}

  query<T>(sql: string, parameters: unknown[]): Promise<T[]> {
    return queryPrepared<T>(this.manager, sql, parameters);
  }

  after(ms: number): Date {
    return new Date(this.now.getTime() + ms);
  }

  emit(runId: string, event: RunEvent): void {
    const events = this.events.get(runId) ?? [];
    events.push(event);
    this.events.set(runId, events);
    this.topics.add(topics.run(runId));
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
      await this.query(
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
export async function inRunTree<T>(
  platform: Platform,
  tree: RunTree,
  work: (tx: RunTransaction) => Promise<T>,
): Promise<T> {
  const { tx, result } = await platform.db.transaction(async (manager) => {
    const [root] = await queryPrepared<{ now: Date }>(
      manager,
      'SELECT clock_timestamp() AS now FROM (SELECT FROM runs WHERE id = $1 FOR NO KEY UPDATE) locked',
      [tree.rootId],
    );
    if (!root) throw new RunGone();
    const tx = new RunTransaction(manager, tree, root.now);
    const result = await work(tx);
    await tx.flush();
    return { tx, result };
  });
  for (const topic of tx.topics) platform.wakeups.notify(topic);
  for (const message of tx.posted) dispatch(platform, message);
  return result;
}
