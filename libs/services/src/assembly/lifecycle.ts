import { setProxies } from '@forge/clients';
import { type Logger, type Settings, temporalConnectionOptions } from '@forge/host';
import { Client, Connection } from '@temporalio/client';
import { Meter } from '../platform/meter';
import type { Platform } from '../platform/platform';
import { Wakeups } from '../platform/wakeups';
import { openDatabase } from './database';
import { registerHandlers } from './handlers';

export async function openPlatform(settings: Settings, log: Logger): Promise<Platform> {
  registerHandlers();
  setProxies(settings.proxies);
  // Lazy, so that everything which needs only Postgres works while Temporal is down.
  const connection = Connection.lazy(temporalConnectionOptions(settings));
  const temporal = new Client({ connection, namespace: settings.temporal.namespace });
  const db = await openDatabase(settings.databaseUrl, log, settings);
  return { db, temporal, wakeups: new Wakeups(db, settings, log), meter: new Meter(db, log), settings, log };
}

export async function closePlatform(platform: Platform): Promise<void> {
  await Promise.all([platform.wakeups.close(), platform.meter.flush()]);
  await Promise.all([platform.db.destroy(), platform.temporal.connection.close()]);
}
