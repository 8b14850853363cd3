import { messageOf, parseJson } from '@forge/domain';
import { HostError, type Logger } from '@forge/host';
import { migrations } from '@forge/migrations';
import { type ClientBase, TypeOverrides, types } from 'pg';
import { DataSource, DefaultNamingStrategy, MigrationExecutor, TypeORMError } from 'typeorm';
import { snakeCase } from 'typeorm/util/StringUtils.js';
import { enableVectors } from '../knowledge/vectors';
import { takeLock } from '../platform/locks';
import { entities } from './entities';

const POOL_SIZE = 20;
/** A new connection costs a process, a password check and its prepared statements. */
const IDLE_MS = 120_000;
const CONNECT_TIMEOUT_MS = 30_000;

class SnakeCaseColumns extends DefaultNamingStrategy {
  override columnName(property: string, custom: string | undefined): string {
    return custom ?? snakeCase(property);
  }
}

/** Between the pool and TypeORM nobody listens for an error, which would end the process. The next query reports it. */
function outliveLoss(client: ClientBase): void {
  client.on('error', () => undefined);
}

/** pg's own parser would round a long number. */
function exactJson(): TypeOverrides {
  const overrides = new TypeOverrides();
  for (const type of [types.builtins.JSON, types.builtins.JSONB]) overrides.setTypeParser(type, parseJson);
  return overrides;
}

export async function openDatabase(url: string, log: Logger): Promise<DataSource> {
  const db = new DataSource({
    type: 'postgres',
    url,
    entities,
    migrations,
    namingStrategy: new SnakeCaseColumns(),
    installExtensions: false,
    applicationName: 'forge',
    poolSize: POOL_SIZE,
    extra: { pipeline: true, idleTimeoutMillis: IDLE_MS, onConnect: outliveLoss, types: exactJson() },
    connectTimeoutMS: CONNECT_TIMEOUT_MS,
    poolErrorHandler: (error: Error) => log.warn(`Lost an idle Postgres connection: ${error.message}`),
  });
  return db.initialize().catch((error: unknown) => {
    if (error instanceof TypeORMError) throw error;
    const reason = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    throw new HostError(
      `Cannot connect to Postgres (${reason}). Check that it is running, and DATABASE_URL.`,
    );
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
