import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Runtimes1798200000007 implements MigrationInterface {
  readonly name = 'Runtimes1798200000007';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE runtime_turns (
        id uuid PRIMARY KEY,
        run_id uuid NOT NULL,
        visit integer NOT NULL,
        item integer NOT NULL,
        number integer NOT NULL,
        workspace_id uuid NOT NULL,
        version_id uuid NOT NULL,
        thread text,
        detached boolean NOT NULL,
        session json NOT NULL,
        instructions json NOT NULL,
        body json NOT NULL,
        repeat_until timestamptz NOT NULL,
        handle json,
        progress json NOT NULL,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        UNIQUE (run_id, visit, item, number),
        FOREIGN KEY (run_id, visit, item, number) REFERENCES run_calls ON DELETE CASCADE
      );
      CREATE INDEX ON runtime_turns (thread, created_at) WHERE thread IS NOT NULL;

      ALTER TABLE connection_checks ADD found json;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE runtime_turns; ALTER TABLE connection_checks DROP found');
  }
}
