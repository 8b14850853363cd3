import type { DataSource, EntityManager } from 'typeorm';
import type { AfterCommit, Context, Platform } from './platform';
import { runSql } from './sql';
import type { Wakeups } from './wakeups';

export interface Joined<T> {
  result: T;
  /** For the caller to run once its transaction has committed. */
  effects: AfterCommit[];
}

/** For what a use case does outside its transaction. It waits, if that has joined a larger one. */
export async function afterCommit(platform: Platform, effect: AfterCommit): Promise<void> {
  if (platform.deferred) platform.deferred.push(effect);
  else await effect(platform);
}

/** Whatever would open a transaction or take a connection uses the manager's instead. */
function within(db: DataSource, manager: EntityManager): DataSource {
  return Object.assign(Object.create(db) as DataSource, {
    manager,
    createQueryBuilder: manager.createQueryBuilder.bind(manager),
    transaction: (...args: unknown[]) =>
      inSavepoint(manager, () => (args.at(-1) as (inner: EntityManager) => Promise<unknown>)(manager)),
    createQueryRunner() {
      throw new RangeError('A use case that joins a transaction cannot commit one of its own');
    },
  });
}

/** A transaction inside another. It is taken back if it throws, or is not to be kept. */
export async function inSavepoint<T>(
  manager: EntityManager,
  work: () => Promise<T>,
  keep: boolean = true,
): Promise<T> {
  let kept = false;
  await runSql(manager, 'SAVEPOINT joined');
  try {
    const result = await work();
    kept = keep;
    return result;
  } finally {
    if (!kept) await runSql(manager, 'ROLLBACK TO SAVEPOINT joined');
    await runSql(manager, 'RELEASE SAVEPOINT joined');
  }
}

async function join<P extends Platform, T>(
  ctx: P,
  manager: EntityManager,
  work: (ctx: P) => Promise<T>,
  keep: boolean,
): Promise<Joined<T>> {
  const effects: AfterCommit[] = [];
  const notify = (topic: string): void => void effects.push(({ wakeups }) => wakeups.notify(topic));
  const wakeups = Object.assign(Object.create(ctx.wakeups) as Wakeups, { notify });
  const joined = { ...ctx, db: within(ctx.db, manager), wakeups, deferred: effects };
  return { result: await inSavepoint(manager, () => work(joined), keep), effects };
}

/** Runs use cases inside the manager's transaction, so that they commit with it or not at all. One that throws leaves no trace. */
export function joinTransaction<P extends Platform, T>(
  ctx: P,
  manager: EntityManager,
  work: (ctx: P) => Promise<T>,
): Promise<Joined<T>> {
  return join(ctx, manager, work, true);
}

/** Runs them, and takes back all that they did: it shows whether they would be refused. */
export async function tryAndUndo(
  ctx: Context,
  manager: EntityManager,
  work: (ctx: Context) => Promise<unknown>,
): Promise<void> {
  await join(ctx, manager, work, false);
}
