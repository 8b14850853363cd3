import type { DataSource } from 'typeorm';
import type { Platform } from '../platform/platform';
import { askNamespaceId, isRebuilt, readNamespaces } from './namespaces';
import { runSql } from './sql';
import { whyNotWritable } from './storage';

const DEADLINE_MS = 2000;

interface Readiness {
  postgres: boolean;
  migrations: boolean;
  temporal: boolean;
  /** False from the loss of Temporal's data until the runs have been resumed. */
  recovered: boolean;
  /** Why Postgres, though it answers, can save nothing. */
  storageFault?: string;
}

/** Asks each service now. One that does not answer in time is not ready. */
export async function checkReadiness(platform: Platform): Promise<Readiness> {
  const [migrated, namespaceId, known, storageFault] = await Promise.all([
    answerOf(isMigrated(platform.db)),
    answerOf(askNamespaceId(platform, DEADLINE_MS)),
    answerOf(readNamespaces(platform.db.manager)),
    answerOf(whyNotWritable(platform.db)),
  ]);
  return {
    postgres: migrated !== null,
    migrations: migrated === true,
    temporal: namespaceId !== null,
    recovered: isRebuilt(known ?? [], namespaceId),
    storageFault: storageFault ?? undefined,
  };
}

function answerOf<T>(question: Promise<T>): Promise<T | null> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(null), DEADLINE_MS);
    void question.then(resolve, () => resolve(null)).finally(() => clearTimeout(timer));
  });
}

export async function isMigrated(db: DataSource): Promise<boolean> {
  const [table] = await runSql<{ found: string | null }>(
    db.manager,
    `SELECT to_regclass('migrations') AS found`,
  );
  if (!table?.found) return false;
  const applied = await runSql<{ name: string }>(db.manager, 'SELECT name FROM migrations');
  return db.migrations.every((migration) => applied.some(({ name }) => name === migration.name));
}
