import type { MigrationInterface, QueryRunner } from 'typeorm';

/** For counting what is queued, to share the workers out and to tell a run what it is behind. */
export class QueuedRuns1798200000024 implements MigrationInterface {
  readonly name = 'QueuedRuns1798200000024';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(
      `CREATE INDEX runs_queued ON runs (workspace_id, definition_id, created_at) WHERE status = 'queued'`,
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX runs_queued');
  }
}
