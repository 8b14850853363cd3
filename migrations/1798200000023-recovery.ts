import type { MigrationInterface, QueryRunner } from 'typeorm';

/** What it takes to go on from the database alone, once Temporal has lost its data. */
export class Recovery1798200000023 implements MigrationInterface {
  readonly name = 'Recovery1798200000023';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE run_visits ADD retried json;
      UPDATE run_visits SET retried = json_build_object('attempt', attempt, 'failures', attempt - 1)
      WHERE run_id IN (SELECT id FROM runs WHERE ended_at IS NULL) AND ended_at IS NULL AND attempt > 1;

      CREATE TABLE lost_workflows (
        run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        execution_id text NOT NULL,
        at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (run_id, execution_id)
      );

      CREATE TABLE temporal_namespaces (
        id text PRIMARY KEY,
        in_use boolean NOT NULL,
        recovering boolean NOT NULL,
        swept_at timestamptz
      );

      CREATE TABLE uptime (
        since timestamptz PRIMARY KEY,
        until timestamptz NOT NULL
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE uptime, temporal_namespaces, lost_workflows;
      ALTER TABLE run_visits DROP retried;
    `);
  }
}
