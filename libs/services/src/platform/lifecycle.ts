import { type Logger, type Settings, temporalConnectionOptions } from '@forge/host';
import { Client, Connection } from '@temporalio/client';
import { openDatabase } from './database';
import type { Platform } from './platform';
import { Wakeups } from './wakeups';

export async function openPlatform(settings: Settings, log: Logger): Promise<Platform> {
  const url = settings.databaseUrl;
  // Lazy, so that everything which needs only Postgres works while Temporal is down.
  const connection = Connection.lazy(temporalConnectionOptions(settings));
  const temporal = new Client({ connection, namespace: settings.temporal.namespace });
  const db = await openDatabase(url, log);
  return { db, temporal, wakeups: new Wakeups(db, url, log), settings, log };
}

export async function closePlatform(platform: Platform): Promise<void> {
  await platform.wakeups.close();
  await Promise.all([platform.db.destroy(), platform.temporal.connection.close()]);
}
