import { messageOf, parseJson } from '@forge/domain';
import { type Config, HostError, type Logger } from '@forge/host';
import { migrations } from '@forge/migrations';
import { type Client, TypeOverrides, types } from 'pg';
import { DataSource, DefaultNamingStrategy, MigrationExecutor, TypeORMError } from 'typeorm';
import { snakeCase } from 'typeorm/util/StringUtils.js';
import { enableVectors } from '../knowledge/vectors';
import {
  adviceOn,
  clientConfigOf,
  DatabaseClient,
  dropStatementNames,
  isPooled,
} from '../platform/connection';
import { takeLock } from '../platform/locks';
import { SilenceWatch } from '../platform/silence';
import { noticeFullDisk } from '../platform/storage';
import { entities } from './entities';

const POOL_SIZE = 20;
/** A new connection costs a process, a password check and its prepared statements. */
const IDLE_MS = 120_000;
const POOL_WAIT_MS = 30_000;

class SnakeCaseColumns extends DefaultNamingStrategy {
  override columnName(property: string, custom: string | undefined): string {
    return custom ?? snakeCase(property);
  }
}

/** pg's own parser would round a long number. */
function exactJson(): TypeOverrides {
  const overrides = new TypeOverrides();
  for (const type of [types.builtins.JSON, types.builtins.JSONB]) overrides.setTypeParser(type, parseJson);
  return overrides;
}

export async function openDatabase(
  url: string,
  log: Logger,
  {
    databaseTimeoutMs = 10_000,
    databaseDirectUrl,
  }: Partial<Pick<Config, 'databaseTimeoutMs' | 'databaseDirectUrl'>> = {},
): Promise<DataSource> {
  // Directly if it can, as those who wait for a lock may have filled a pooler.
  const watch = new SilenceWatch(databaseDirectUrl ?? url, databaseTimeoutMs, log);
  const onConnect = async (client: Client): Promise<void> => {
    watch.add(client);
    noticeFullDisk(client);
    if (await isPooled(client)) dropStatementNames(client);
  };
  const db = new DataSource({
    type: 'postgres',
    entities,
    migrations,
    namingStrategy: new SnakeCaseColumns(),
    installExtensions: false,
    poolSize: POOL_SIZE,
    extra: {
      ...clientConfigOf(url),
      Client: DatabaseClient,
      pipeline: true,
      idleTimeoutMillis: IDLE_MS,
      onConnect,
      types: exactJson(),
    },
    connectTimeoutMS: POOL_WAIT_MS,
    poolErrorHandler: (error: Error) => log.warn(`Lost an idle Postgres connection: ${error.message}`),
  });
  return db.initialize().catch((error: unknown) => {
    if (error instanceof TypeORMError) throw error;
    const reason = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    throw new HostError(`Cannot connect to Postgres (${reason}). ${adviceOn(reason)}`);
  });
}

/** Applies the pending migrations, all or none, and names them. Several processes may call it at once. */
export function migrate(db: DataSource): Promise<string[]> {
  return db.transaction(async (manager) => {
    await takeLock(manager, 'migrations');
    const applied = await new MigrationExecutor(db, manager.queryRunner).executePendingMigrations();
    await enableVectors(manager);
    return applied.map((migration) => migration.name);
  });
}
