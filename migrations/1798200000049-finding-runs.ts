import type { MigrationInterface, QueryRunner } from 'typeorm';

const IS_LISTED = `trigger NOT IN ('part', 'trial')`;

/** What runs are found by. The runs that exist are only queued here, and the sweep indexes them, failures and the newest first. */
export class FindingRuns1798200000049 implements MigrationInterface {
  readonly name = 'FindingRuns1798200000049';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE runs ADD labels json;

      CREATE TABLE run_labels (
        run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        workspace_id uuid NOT NULL,
        created_at timestamptz NOT NULL,
        label text COLLATE "C" NOT NULL,
        PRIMARY KEY (run_id, label)
      );
      CREATE INDEX run_labels_in_order ON run_labels (workspace_id, label, created_at, run_id);

      CREATE TABLE run_index (
        run_id uuid PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
        workspace_id uuid NOT NULL,
        created_at timestamptz NOT NULL,
        error_code text,
        step_id text,
        cause text,
        terms text[] COLLATE "C" NOT NULL
      );
      CREATE INDEX run_index_terms ON run_index USING gin (terms);
      CREATE INDEX run_index_errors ON run_index (workspace_id, created_at, run_id) INCLUDE (error_code, step_id, cause)
        WHERE error_code IS NOT NULL;

      CREATE TABLE runs_to_index AS
        SELECT id AS run_id, workspace_id, ended_at IS NOT NULL AS has_ended,
          CASE WHEN ended_at IS NULL THEN 0 WHEN status <> 'succeeded' THEN 1 ELSE 2 END AS backlog,
          -date_part('epoch', created_at) AS place
        FROM runs WHERE ${IS_LISTED};
      ALTER TABLE runs_to_index ADD PRIMARY KEY (run_id, has_ended),
        ADD FOREIGN KEY (run_id) REFERENCES runs ON DELETE CASCADE NOT VALID;
      CREATE INDEX runs_to_index_in_order ON runs_to_index (workspace_id, backlog, place);

      -- Triggers, so that neither a run's start nor its end takes another statement.
      CREATE FUNCTION queue_run_to_index() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        INSERT INTO runs_to_index VALUES (NEW.id, NEW.workspace_id, NEW.ended_at IS NOT NULL, 0, date_part('epoch', now()))
          ON CONFLICT DO NOTHING;
        IF TG_OP = 'INSERT' AND NEW.labels IS NOT NULL THEN
          INSERT INTO run_labels
            SELECT NEW.id, NEW.workspace_id, NEW.created_at, key || '=' || value FROM json_each_text(NEW.labels);
        END IF;
        RETURN NULL;
      END $$;
      CREATE TRIGGER index_at_start AFTER INSERT ON runs
        FOR EACH ROW WHEN (NEW.${IS_LISTED}) EXECUTE FUNCTION queue_run_to_index();
      CREATE TRIGGER index_at_end AFTER UPDATE OF ended_at ON runs
        FOR EACH ROW WHEN (OLD.ended_at IS NULL AND NEW.${IS_LISTED}) EXECUTE FUNCTION queue_run_to_index();
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP FUNCTION queue_run_to_index CASCADE;
      DROP TABLE runs_to_index, run_index, run_labels;
      ALTER TABLE runs DROP labels;
    `);
  }
}
