import { createHash } from 'node:crypto';
import { canonicalJson, formatDuration, type Json, messageOf } from '@forge/domain';
import { LONGEST_TIMER_MS } from '../limits';
import { redacted } from '../network';
import { type Asking, Connection } from './connection';
import { ErrorAnswer, McpFailure, SessionExpired } from './failure';
import { errorResult, resultOf, toolsOf } from './results';
import type { McpCall, McpResult, McpTarget, McpTool } from './types';

interface McpPoolOptions {
  /** How long an unused connection is kept. Default: 5 minutes. */
  idleMs?: number;
  /** How long a tool list is reused. Default: 10 seconds. */
  listCacheMs?: number;
  /** How long a command that may be hung has to answer a ping. Default: 1 second. */
  pingMs?: number;
}

interface Entry {
  key: string;
  connection: Connection;
  users: number;
  idle?: NodeJS.Timeout;
  /** A call to its process is slow, or was given up on, so it must show that it is alive before the next. */
  doubted?: boolean;
  pinging?: Promise<void>;
}

const LIST_TIMEOUT_MS = 90_000;
const MAX_PAGES = 1000;
/** Lets a notice of cancellation leave before a replaced connection closes. */
const LINGER_MS = 1000;

/** Waits for something shared, which goes on for the others if this waiter gives up. */
function unlessAborted(shared: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    signal.addEventListener('abort', abort);
    void shared.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

function tokenOf(target: McpTarget): string | undefined {
  return 'url' in target ? target.token : undefined;
}

function withoutCredentials(error: unknown, target: McpTarget): string {
  return redacted(messageOf(error), [
    tokenOf(target),
    ...Object.values('url' in target ? target.headers : target.env),
  ]);
}

async function listAll(connection: Connection, asking: Asking): Promise<McpTool[]> {
  const tools = new Map<string, McpTool>();
  const cursors = new Set<string | undefined>();
  for (let cursor: string | undefined; !cursors.has(cursor);) {
    if (cursors.add(cursor).size > MAX_PAGES) throw new Error(`its tool list runs past ${MAX_PAGES} pages`);
    const page = await connection.listTools(cursor, asking);
    for (const tool of toolsOf(page.tools)) tools.set(tool.name, tool);
    cursor = page.nextCursor || undefined;
  }
  return [...tools.values()];
}

/** Connections to MCP servers. Callers share one only when their pool key and their target, but for its token, are both the same. */
export class McpPool {
  private readonly current = new Map<string, Entry>();
  private readonly open = new Set<Entry>();
  private closed = false;

  constructor(private readonly options: McpPoolOptions = {}) {}

  async listTools(poolKey: string, target: McpTarget, signal: AbortSignal): Promise<McpTool[]> {
    const { listCacheMs = 10_000 } = this.options;
    try {
      return await this.use(
        poolKey,
        target,
        { signal, timeoutMs: LIST_TIMEOUT_MS },
        async (connection, asking) => {
          if (connection.listed && Date.now() - connection.listed.at < listCacheMs)
            return connection.listed.tools;
          const tools = await listAll(connection, asking);
          connection.listed = { tools, at: Date.now() };
          return tools;
        },
      );
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof McpFailure) throw error.reworded(error.message, false);
      throw new McpFailure(`Cannot list the MCP server's tools: ${withoutCredentials(error, target)}`, false);
    }
  }

  /** Calls a tool at most once. Throws `McpFailure`, or the signal's reason once it is aborted. */
  callTool(poolKey: string, target: McpTarget, call: McpCall): Promise<McpResult> {
    return this.use(poolKey, target, call, async (connection, asking) => {
      try {
        return resultOf(await connection.callTool(call, asking));
      } catch (error) {
        if (error instanceof ErrorAnswer) return errorResult(error.message);
        throw error;
      }
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.open].map((entry) => this.dispose(entry)));
  }

  private async use<T>(
    poolKey: string,
    target: McpTarget,
    { signal, timeoutMs, overdueMs }: Pick<McpCall, 'signal' | 'timeoutMs' | 'overdueMs'>,
    work: (connection: Connection, asking: Asking) => Promise<T>,
  ): Promise<T> {
    signal.throwIfAborted();
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const timer = setTimeout(abort, Math.min(timeoutMs, LONGEST_TIMER_MS));
    signal.addEventListener('abort', abort);
    try {
      for (let renewed = false; ; renewed = true) {
        const entry = this.acquire(poolKey, target);
        let sent = false;
        try {
          await unlessAborted(entry.connection.ready, stop.signal);
          if (entry.doubted) {
            await unlessAborted((entry.pinging ??= this.ping(entry)), stop.signal);
            if (this.current.get(entry.key) !== entry) continue;
          }
          sent = true;
          const answer = work(entry.connection, { signal: stop.signal, token: tokenOf(target) });
          return await ('url' in target ? answer : this.watchForHang(entry, answer, overdueMs));
        } catch (error) {
          signal.throwIfAborted();
          this.retire(entry);
          if (stop.signal.aborted) {
            throw new McpFailure(`The MCP server did not answer within ${formatDuration(timeoutMs)}`, sent);
          }
          if (error instanceof SessionExpired && !renewed) continue;
          if (!(error instanceof McpFailure)) throw error;
          // Another caller was connecting, so that says nothing of this one's token, and may quote theirs.
          if (!sent && tokenOf(entry.connection.target) !== tokenOf(target)) continue;
          throw error.reworded(withoutCredentials(error, target));
        } finally {
          this.release(entry);
        }
      }
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    }
  }

  /** One process serves every run, and a step's time-out does not end the call that it waits for. */
  private async watchForHang<T>(entry: Entry, answer: Promise<T>, overdueMs?: number): Promise<T> {
    const after = (ms: number, act: () => unknown): NodeJS.Timeout =>
      setTimeout(act, Math.min(ms, LONGEST_TIMER_MS));
    // Doubt comes early, as the step's clock began before this call did.
    const timers = overdueMs
      ? [after(overdueMs / 2, () => (entry.doubted = true)), after(overdueMs, () => this.retire(entry))]
      : [];
    try {
      return await answer;
    } catch (error) {
      entry.doubted = true;
      throw error;
    } finally {
      timers.forEach(clearTimeout);
    }
  }

  private async ping(entry: Entry): Promise<void> {
    if (!(await entry.connection.answersPing(this.options.pingMs ?? 1000))) this.retire(entry);
    [entry.doubted, entry.pinging] = [false, undefined];
  }

  private acquire(poolKey: string, target: McpTarget): Entry {
    if (this.closed) throw new McpFailure('The worker is shutting down', false);
    const key = createHash('sha256')
      .update(canonicalJson([poolKey, { ...target, token: null }] as Json))
      .digest('hex');
    const entry = this.current.get(key) ?? this.connect(key, target);
    clearTimeout(entry.idle);
    entry.users++;
    return entry;
  }

  private connect(key: string, target: McpTarget): Entry {
    const entry: Entry = { key, users: 0, connection: new Connection(target, () => this.retire(entry)) };
    entry.connection.ready.catch(() => this.retire(entry));
    this.current.set(key, entry);
    this.open.add(entry);
    return entry;
  }

  private release(entry: Entry): void {
    if (--entry.users > 0) return;
    const wait = this.current.get(entry.key) === entry ? (this.options.idleMs ?? 300_000) : LINGER_MS;
    entry.idle = setTimeout(() => void this.dispose(entry), wait).unref();
  }

  /** Gives the connection no new work. Calls in flight on it go on. */
  private retire(entry: Entry): void {
    if (this.current.get(entry.key) === entry) this.current.delete(entry.key);
  }

  private async dispose(entry: Entry): Promise<void> {
    clearTimeout(entry.idle);
    this.retire(entry);
    await entry.connection.close();
    this.open.delete(entry);
  }
}
