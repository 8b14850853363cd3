import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Blocks, branches, undos and `finally`, each of which is a run of a part of a definition. */
export class Parts1798200000027 implements MigrationInterface {
  readonly name = 'Parts1798200000027';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE runs ADD part json, ADD owner_id uuid, ADD resumes_from text, ADD winding_down uuid[];
      CREATE INDEX runs_of_owner ON runs (owner_id, created_at, id) WHERE owner_id IS NOT NULL;

      ALTER TABLE run_visits ADD origin_run_id uuid, ADD origin_item integer;
      ALTER TABLE run_signals ADD taken_in text;

      CREATE TABLE run_undos (
        cleanup_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        visit integer NOT NULL,
        step_id text NOT NULL,
        of_run_id uuid NOT NULL,
        of_visit integer NOT NULL,
        of_item integer NOT NULL,
        PRIMARY KEY (cleanup_id, visit)
      );
      CREATE INDEX run_undos_of_visit ON run_undos (of_run_id, of_visit, of_item);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE run_undos;
      ALTER TABLE run_signals DROP taken_in;
      ALTER TABLE run_visits DROP origin_run_id, DROP origin_item;
      ALTER TABLE runs DROP part, DROP owner_id, DROP resumes_from, DROP winding_down;
    `);
  }
}
