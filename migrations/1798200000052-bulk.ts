import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Bulk retries and cancellations, each with the runs that its preview listed. */
export class Bulk1798200000052 implements MigrationInterface {
  readonly name = 'Bulk1798200000052';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE bulk_operations (
        id uuid PRIMARY KEY,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        action text NOT NULL,
        status text NOT NULL,
        filter json NOT NULL,
        current_version boolean NOT NULL,
        undo boolean NOT NULL,
        accepts_side_effects boolean NOT NULL DEFAULT false,
        asks_first boolean NOT NULL DEFAULT false,
        per_minute integer,
        actor_id uuid NOT NULL REFERENCES users,
        actor_role text NOT NULL,
        api_key_id uuid,
        via_forge boolean NOT NULL,
        why_stopped text,
        next_at timestamptz,
        created_at timestamptz NOT NULL DEFAULT now(),
        started_at timestamptz,
        ended_at timestamptz
      );
      CREATE INDEX bulk_operations_of_workspace ON bulk_operations (workspace_id, started_at DESC, id DESC);
      CREATE INDEX bulk_operations_open ON bulk_operations (created_at) WHERE ended_at IS NULL;

      CREATE TABLE bulk_runs (
        operation_id uuid NOT NULL REFERENCES bulk_operations ON DELETE CASCADE,
        number integer NOT NULL,
        run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        state text NOT NULL DEFAULT 'unchecked',
        reason json,
        side_effects json,
        basis text,
        retry_id uuid,
        PRIMARY KEY (operation_id, number)
      );
      CREATE INDEX bulk_runs_of_run ON bulk_runs (run_id);
      CREATE INDEX bulk_runs_left ON bulk_runs (operation_id, state, number) WHERE state IN ('unchecked', 'ready');

      ALTER TABLE runs ADD sent_before json;

      -- A retry that is under way from before there was a resumes_from takes up the visit that had not succeeded.
      UPDATE runs r SET resumes_from = v.step_id FROM run_visits v
      WHERE r.ended_at IS NULL AND r.resumes_from IS NULL AND v.status <> 'succeeded'
        AND (v.run_id, v.number, v.item) = (r.retry_of, (r.position ->> 'visit')::integer, -1);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE bulk_runs, bulk_operations; ALTER TABLE runs DROP sent_before');
  }
}
