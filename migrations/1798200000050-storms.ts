import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Equal failures of which people have heard the first. */
export class Storms1798200000050 implements MigrationInterface {
  readonly name = 'Storms1798200000050';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE failure_storms (
        key text PRIMARY KEY,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        last_run_id uuid NOT NULL,
        untold integer NOT NULL DEFAULT 0,
        summaries integer NOT NULL DEFAULT 0,
        since timestamptz NOT NULL,
        told_at timestamptz NOT NULL DEFAULT now(),
        failed_at timestamptz NOT NULL DEFAULT now()
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE failure_storms');
  }
}
