import type { PoolClient } from 'pg';
import type { DataSource, EntityManager } from 'typeorm';
import { inSavepoint } from '../platform/joined';
import { prepared } from '../platform/prepared';
import type { Prepared } from './prepared';

type Isolation = 'REPEATABLE READ';

/**
 * A transaction whose statements need not wait for each other's answers: Postgres runs them in the order
 * sent. Round trips and planning are most of what a step costs, so each statement is also prepared once.
 */
export class Pipeline implements Prepared {
  private readonly unanswered: Promise<unknown>[] = [];
  private failure?: Error;

  constructor(
    readonly manager: EntityManager,
    private readonly client: PoolClient,
  ) {}

  /** The text must be fixed, as each connection keeps it. */
  async query<T>(text: string, values: unknown[] = []): Promise<T[]> {
    // Whatever else is sent before the next wait shares one write to the socket.
    const { stream } = this.client.connection;
    stream.cork();
    process.nextTick(() => stream.uncork());
    try {
      return (await this.client.query(prepared(text, values))).rows as T[];
    } catch (error) {
      this.failure ??= error as Error;
      throw this.failure;
    }
  }

  /** For a write whose answer is not needed. If it fails, so does the transaction. */
  send(text: string, values: unknown[] = []): void {
    this.unanswered.push(this.query(text, values).catch(() => undefined));
  }

  /** Returns once every statement has been answered, and throws if Postgres refused one. */
  async drain<T>(work: () => Promise<T>): Promise<T> {
    try {
      const result = await work();
      await Promise.all(this.unanswered);
      if (this.failure) throw this.failure;
      return result;
    } catch (error) {
      await Promise.all(this.unanswered);
      throw this.failure ?? error;
    }
  }

  async run<T>(work: () => Promise<T>, isolation?: Isolation): Promise<T> {
    this.send(isolation ? `BEGIN ISOLATION LEVEL ${isolation}` : 'BEGIN');
    try {
      return await this.drain(async () => {
        const result = await work();
        // After a statement that Postgres refused, this rolls back.
        this.send('COMMIT');
        return result;
      });
    } catch (error) {
      await this.client.query('ROLLBACK').catch(() => undefined);
      throw error;
    }
  }
}

export async function inPipeline<T>(
  db: DataSource,
  work: (pipeline: Pipeline) => Promise<T>,
  isolation?: Isolation,
): Promise<T> {
  // Only a use case that has joined a larger transaction has a connection already.
  const joined = db.manager.queryRunner;
  if (joined) {
    const pipeline = new Pipeline(db.manager, (await joined.connect()) as PoolClient);
    return inSavepoint(db.manager, () => pipeline.drain(() => work(pipeline)));
  }

  const runner = db.createQueryRunner();
  try {
    const pipeline = new Pipeline(runner.manager, (await runner.connect()) as PoolClient);
    // Or TypeORM's `save` would begin and commit one of its own.
    Object.assign(runner, { isTransactionActive: true });
    return await pipeline.run(() => work(pipeline), isolation);
  } finally {
    await runner.release();
  }
}
