import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@forge/domain';
import type { Logger } from '@forge/host';
import type { Client } from 'pg';
import { clientConfigOf, DatabaseClient } from './connection';

const LOOK_TIMEOUT_MS = 10_000;

/** Statements that Postgres has been at for a while. One that waits on its client is not being worked on. */
const LONG_STATEMENTS = `
  SELECT query FROM pg_stat_activity WHERE datname = current_database() AND (state = 'disabled' OR
    state = 'active' AND wait_event_type IS DISTINCT FROM 'Client' AND query_start < now() - $1 * interval '0.25 ms')`;

/**
 * Ends Forge's transactions that keep others waiting while their own process says nothing. So too what that process
 * had queued for a lock by then, as each of those would get the lock and be silent in its turn.
 */
const END_ABANDONED = `
  WITH forge AS MATERIALIZED (
    SELECT * FROM pg_stat_activity WHERE datname = current_database() AND usename = session_user
      AND split_part(application_name, '#', 1) = split_part(current_setting('application_name'), '#', 1)),
  abandoned AS MATERIALIZED (
    SELECT * FROM forge WHERE wait_event_type = 'Client' AND state_change < now() - $1 * interval '1 ms'
      AND pid IN (SELECT unnest(pg_blocking_pids(pid)) FROM forge WHERE wait_event_type = 'Lock'))
  SELECT pg_terminate_backend(pid) FROM forge f WHERE EXISTS (
    SELECT FROM abandoned a WHERE f.pid = a.pid OR f.wait_event_type = 'Lock'
      AND f.application_name = a.application_name AND f.query_start < a.state_change + $1 * interval '0.25 ms')`;

function socketOf(client: Client): Socket {
  return client.connection.stream as Socket;
}

/** pg has no public way to it. */
function awaitedStatement(client: Client): string | undefined {
  return (client as Client & { _getActiveQuery(): { text: string } | null })._getActiveQuery()?.text;
}

/**
 * A long statement, a lock that will never be freed and a connection lost in a failover all look the same from here:
 * no answer. So a statement has no time limit. When one is quiet, a new connection asks Postgres which it is.
 */
export class SilenceWatch {
  private readonly openedAt = new Map<Client, number>();
  private looking?: Promise<string[] | undefined>;

  constructor(
    private readonly url: string,
    private readonly timeoutMs: number,
    private readonly log: Logger,
  ) {}

  add(client: Client): void {
    this.openedAt.set(client, performance.now());
    client.once('end', () => this.openedAt.delete(client));
    socketOf(client)
      .setTimeout(this.timeoutMs / 2)
      .on('timeout', () => void this.examine(client));
  }

  private async examine(client: Client): Promise<void> {
    const socket = socketOf(client);
    // Not even the goodbye was answered.
    if (socket.writableEnded) return void socket.destroy();
    const statement = awaitedStatement(client);
    if (statement === undefined) return;
    const [{ bytesRead }, since] = [socket, performance.now()];
    const isStillQuiet = (): boolean => !socket.destroyed && socket.bytesRead === bytesRead;

    for (let missed = false; isStillQuiet(); await sleep(this.timeoutMs / 2, undefined, { ref: false })) {
      const running = await (this.looking ??= this.look().finally(() => (this.looking = undefined)));
      if (!running || !isStillQuiet()) continue;
      // By its text, which Postgres keeps the start of, since a pooler hides which server process has it.
      const isMissing = !running.some((start) => statement.startsWith(start));
      if (isMissing && missed) return this.replace(client, since);
      missed = isMissing;
    }
  }

  /** Undefined if a new connection fails too, which says nothing of the old ones. */
  private async look(): Promise<string[] | undefined> {
    const client = new DatabaseClient({ ...clientConfigOf(this.url), query_timeout: LOOK_TIMEOUT_MS });
    try {
      await client.connect();
      const { rows } = await client.query<{ query: string }>(LONG_STATEMENTS, [this.timeoutMs]);
      const { rowCount } = await client.query(END_ABANDONED, [this.timeoutMs]);
      if (rowCount)
        this.log.warn({ transactions: rowCount }, 'Freed the locks of a process that had gone silent');
      return rows.map(({ query }) => query);
    } catch (error) {
      this.log.warn(`A statement is unanswered, and Postgres cannot be asked why: ${messageOf(error)}`);
      return undefined;
    } finally {
      void client.end();
    }
  }

  /** The idle connections of the same age go with it, or each would cost the same wait when its turn came. */
  private replace(silent: Client, since: number): void {
    this.log.warn('A connection to Postgres has gone silent; reconnecting');
    for (const [client, openedAt] of this.openedAt) {
      const isIdle = awaitedStatement(client) === undefined && client.getTransactionStatus() === 'I';
      if (client === silent || (isIdle && openedAt < since))
        socketOf(client).destroy(new Error('Connection terminated, as Postgres had gone silent'));
    }
  }
}
