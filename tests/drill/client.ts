import { once, setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { GqlError, type Stack } from '../support/stack';

/** The first pause is short, as the other replica may well be up. */
const RETRY_MS = { first: 100, longest: 1500 };
const GIVE_UP_MS = 240_000;

/** The API understood and said no, so asking again would not help. */
export function isRefusal(error: unknown): error is GqlError {
  return (
    error instanceof GqlError &&
    error.status < 500 &&
    error.code !== 'INTERNAL' &&
    error.code !== 'UNAVAILABLE'
  );
}

/** Uses the public API as a careful caller does: it takes the replicas in turn, and asks until it is answered. */
export class Client {
  private turn = 0;
  private readonly ending = new AbortController();
  private readonly tasks = new Set<Promise<unknown>>();

  constructor(private readonly stack: Stack) {
    setMaxListeners(0, this.signal);
  }

  /** Aborts when the drill closes, or with the first error of a background task. */
  get signal(): AbortSignal {
    return this.ending.signal;
  }

  get key(): string {
    return this.stack.operatorKey;
  }

  /** `avoid` is taken only if it is the last one. */
  replica(avoid?: string): string {
    const urls = this.stack.apis.map(({ url }) => url).filter((url) => url !== avoid);
    return urls[this.turn++ % urls.length] ?? this.stack.url;
  }

  async pause(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.signal }).catch(() => this.signal.throwIfAborted());
  }

  /** For what may never come: the wait ends when the drill closes. */
  async wait(promise: Promise<void>): Promise<void> {
    this.signal.throwIfAborted();
    const over = new AbortController();
    await Promise.race([promise, once(this.signal, 'abort', { signal: over.signal })]).finally(() =>
      over.abort(),
    );
    this.signal.throwIfAborted();
  }

  async insist<T>(ask: (url: string) => Promise<T>): Promise<T> {
    const deadline = performance.now() + GIVE_UP_MS;
    for (let pauseMs = RETRY_MS.first; ; pauseMs = Math.min(2 * pauseMs, RETRY_MS.longest)) {
      this.signal.throwIfAborted();
      try {
        return await ask(this.replica());
      } catch (error) {
        if (isRefusal(error) || performance.now() > deadline) throw error;
        await this.pause(pauseMs);
      }
    }
  }

  gql<T = any>(query: string, variables?: object): Promise<T> {
    return this.insist((url) => this.stack.gql<T>(query, variables, { url }));
  }

  /** For a mutation that creates something, which is asked for again under the same key. */
  create<T = any>(key: string, query: string, variables: object): Promise<T> {
    return this.insist((url) =>
      this.stack.gql<T>(query, variables, { url, headers: { 'idempotency-key': key } }),
    );
  }

  /** Every node of a list. `args` are GraphQL arguments. */
  async all<T = any>(list: string, args: string, fields: string): Promise<T[]> {
    const query = `query ($after: String) { page: ${list}(first: 200, after: $after ${args}) {
      nodes { ${fields} } pageInfo { endCursor hasNextPage } } }`;
    const nodes: T[] = [];
    for (let after = null; ;) {
      const { page }: any = await this.gql(query, { after });
      nodes.push(...page.nodes);
      if (!page.pageInfo.hasNextPage) return nodes;
      after = page.pageInfo.endCursor;
    }
  }

  background(task: Promise<unknown>): void {
    const guarded = task.catch((error) => this.ending.abort(error)).finally(() => this.tasks.delete(guarded));
    this.tasks.add(guarded);
  }

  stop(): void {
    this.ending.abort(new Error('The drill has closed.'));
  }

  async stopped(): Promise<void> {
    await Promise.all(this.tasks);
  }
}
