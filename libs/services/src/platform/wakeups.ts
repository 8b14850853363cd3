import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@forge/domain';
import type { Logger, Settings } from '@forge/host';
import type { Client } from 'pg';
import type { DataSource } from 'typeorm';
import { clientConfigOf, DatabaseClient, isPooled } from './connection';
import { preparedOn } from './prepared';
import { isUrgent } from './topics';

const CHANNEL = 'forge_wakeups';
/** The gap between sends grows while they keep coming, so that one run is quick and many are cheap. */
const SEND_GAP_MS = { least: 5, most: 50 };
const RECONNECT_MS = 500;
const POLL_MS = 1000;

/** Tells readers in any process to look at Postgres again. A wake-up carries no data, and may be spurious. */
export class Wakeups {
  private readonly listeners = new Map<string, Set<() => void>>();
  private readonly unsent = new Set<string>();
  private sending?: Promise<void>;
  private endGap?: () => void;
  private listening?: Promise<void>;
  private client?: Client;
  private closed = false;

  constructor(
    private readonly db: DataSource,
    private readonly settings: Pick<Settings, 'databaseUrl' | 'databaseDirectUrl' | 'databaseTimeoutMs'>,
    private readonly log: Logger,
  ) {}

  /** Call it after the commit. It never throws. */
  notify(topic: string): void {
    if (this.closed) return;
    this.unsent.add(topic);
    if (isUrgent(topic)) this.endGap?.();
    this.sending ??= this.send();
  }

  /** Returns the function that stops listening. */
  listen(topic: string, onWake: () => void): () => void {
    const listener = (): void => onWake();
    const listeners = this.listeners.get(topic) ?? new Set();
    this.listeners.set(topic, listeners.add(listener));
    this.listening ??= this.keepListening();
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.listeners.delete(topic);
    };
  }

  async close(): Promise<void> {
    this.closed = true;
    // A silent connection would never answer the goodbye.
    void this.client?.end();
    await this.sending;
  }

  private async send(): Promise<void> {
    for (let gap = SEND_GAP_MS.least; this.unsent.size > 0; gap = Math.min(gap * 4, SEND_GAP_MS.most)) {
      const topics = [...this.unsent];
      this.unsent.clear();
      try {
        await preparedOn(this.db.manager).query('SELECT pg_notify($1, topic) FROM unnest($2::text[]) topic', [
          CHANNEL,
          topics,
        ]);
      } catch (error) {
        this.log.warn(`Could not send wake-ups: ${messageOf(error)}`);
        if (this.closed) break;
        for (const topic of topics) this.unsent.add(topic);
        await sleep(RECONNECT_MS);
      }
      if (![...this.unsent].some(isUrgent)) await this.leaveGap(gap);
    }
    this.sending = undefined;
  }

  private leaveGap(ms: number): Promise<void> {
    return new Promise((resolve) => {
      this.endGap = resolve;
      setTimeout(resolve, ms);
    });
  }

  private async keepListening(): Promise<void> {
    while (!this.closed) {
      try {
        if (!(await this.listenUntilDisconnected())) return await this.poll();
      } catch (error) {
        if (!this.closed) this.log.warn(`Not receiving wake-ups; reconnecting: ${messageOf(error)}`);
      }
      await sleep(RECONNECT_MS, undefined, { ref: false });
    }
  }

  /** False at once behind a pooler, where LISTEN would succeed and then hear nothing. */
  private async listenUntilDisconnected(): Promise<boolean> {
    const { databaseUrl, databaseDirectUrl, databaseTimeoutMs } = this.settings;
    const config = clientConfigOf(databaseDirectUrl ?? databaseUrl);
    const client = new DatabaseClient({ ...config, query_timeout: databaseTimeoutMs });
    this.client = client;
    const disconnected = new AbortController();
    client.on('error', () => disconnected.abort()).on('end', () => disconnected.abort());
    client.on('notification', ({ payload }) => this.wake(payload ?? ''));
    try {
      await client.connect();
      if (!databaseDirectUrl && (await isPooled(client))) return false;
      await client.query(`LISTEN ${CHANNEL}`);
      // Whatever was sent while there was no connection is lost.
      this.wakeAll();
      const { signal } = disconnected;
      // Only a question tells a silent connection from a quiet one.
      while (await sleep(databaseTimeoutMs / 2, true, { signal }).catch(() => false))
        await client.query(`LISTEN ${CHANNEL}`);
      return true;
    } finally {
      await client.end();
    }
  }

  private async poll(): Promise<void> {
    this.log.warn(
      'DATABASE_URL leads to a pooler, so live views look once a second. Set DATABASE_DIRECT_URL.',
    );
    while (!this.closed) {
      this.wakeAll();
      await sleep(POLL_MS, undefined, { ref: false });
    }
  }

  private wakeAll(): void {
    for (const topic of [...this.listeners.keys()]) this.wake(topic);
  }

  private wake(topic: string): void {
    for (const listener of [...(this.listeners.get(topic) ?? [])]) {
      try {
        listener();
      } catch (error) {
        this.log.error({ err: error, topic }, 'A wake-up listener failed');
      }
    }
  }
}
