import type { DataSource } from 'typeorm';
import type { Platform } from '../platform/platform';
import { runSql } from './sql';

const DEADLINE_MS = 2000;

export interface Readiness {
  postgres: boolean;
  migrations: boolean;
  temporal: boolean;
}

/** Asks each service now. One that does not answer in time is not ready. */
export async function checkReadiness({ db, temporal, settings }: Platform): Promise<Readiness> {
  const { namespace } = settings.temporal;
  const [migrated, described] = await Promise.all([
    answerOf(isMigrated(db)),
    answerOf(
      temporal.withDeadline(Date.now() + DEADLINE_MS, () =>
        temporal.workflowService.describeNamespace({ namespace }),
      ),
    ),
  ]);
  return { postgres: migrated !== null, migrations: migrated === true, temporal: described !== null };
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
