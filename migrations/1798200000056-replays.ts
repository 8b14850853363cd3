import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Replays1798200000056 implements MigrationInterface {
  readonly name = 'Replays1798200000056';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE run_visits ADD memory json, ADD chance json;
      ALTER TABLE budgets ADD calls_left integer;

      CREATE TABLE replays (
        id uuid PRIMARY KEY REFERENCES budgets ON DELETE CASCADE,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        target_id uuid NOT NULL,
        version integer NOT NULL,
        of_draft boolean NOT NULL,
        pins json NOT NULL,
        actor_id uuid NOT NULL REFERENCES users,
        actor_role text NOT NULL,
        status text NOT NULL,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        ended_at timestamptz
      );
      CREATE INDEX ON replays (workspace_id, created_at DESC, id DESC);
      CREATE INDEX replays_open ON replays (id) WHERE ended_at IS NULL;

      CREATE TABLE replay_cases (
        replay_id uuid NOT NULL REFERENCES replays ON DELETE CASCADE,
        number integer NOT NULL,
        source_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        run_id uuid,
        outcome text NOT NULL DEFAULT 'pending',
        differences json NOT NULL DEFAULT '[]',
        findings json NOT NULL DEFAULT '[]',
        definition_ids uuid[] NOT NULL DEFAULT '{}',
        replies_reused integer NOT NULL DEFAULT 0,
        replies_asked integer NOT NULL DEFAULT 0,
        PRIMARY KEY (replay_id, number)
      );
      CREATE INDEX ON replay_cases (source_id);

      -- A replayed run holds a copy of the real run's values, so it must not outlive that.
      CREATE FUNCTION delete_replayed_run() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        DELETE FROM runs WHERE id = OLD.run_id;
        DELETE FROM runs WHERE parent_id IS NOT NULL AND root_id = OLD.run_id;
        RETURN NULL;
      END $$;
      CREATE TRIGGER delete_replayed_run AFTER DELETE ON replay_cases
        FOR EACH ROW WHEN (OLD.run_id IS NOT NULL) EXECUTE FUNCTION delete_replayed_run();
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DELETE FROM budgets WHERE id IN (SELECT id FROM replays);
      DROP TABLE replay_cases, replays;
      DROP FUNCTION delete_replayed_run;
      ALTER TABLE budgets DROP calls_left;
      ALTER TABLE run_visits DROP memory, DROP chance;
    `);
  }
}
