import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Operations1798200000004 implements MigrationInterface {
  readonly name = 'Operations1798200000004';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE approvals ADD form json, ADD form_values json;
      ALTER TABLE run_visits ADD answer json;
      CREATE INDEX run_visits_answered ON run_visits (run_id, step_id, number DESC) WHERE answer IS NOT NULL;
      CREATE INDEX run_visits_in_error ON run_visits (run_id, number DESC) WHERE error IS NOT NULL AND item = -1;
      CREATE INDEX run_events_notices ON run_events (run_id) WHERE starts_with(event::text, '{"type":"notice"');

      CREATE TABLE run_signals (
        run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        name text NOT NULL,
        key text NOT NULL,
        body json NOT NULL,
        received_at timestamptz NOT NULL,
        taken_by integer,
        PRIMARY KEY (run_id, name, key)
      );

      CREATE TABLE run_files (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        root_id uuid NOT NULL,
        visit integer NOT NULL,
        item integer NOT NULL,
        name text NOT NULL,
        media_type text NOT NULL,
        size integer NOT NULL,
        content bytea NOT NULL,
        created_at timestamptz NOT NULL
      );
      CREATE INDEX run_files_of_run ON run_files (run_id, name);
      CREATE INDEX run_files_of_tree ON run_files (root_id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP INDEX run_visits_in_error, run_events_notices;
      DROP TABLE run_files, run_signals;
      ALTER TABLE run_visits DROP answer;
      ALTER TABLE approvals DROP form, DROP form_values;
    `);
  }
}
