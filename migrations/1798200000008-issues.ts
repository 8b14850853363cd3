import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Issues1798200000008 implements MigrationInterface {
  readonly name = 'Issues1798200000008';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE issues (
        id uuid PRIMARY KEY,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        number integer NOT NULL,
        title text NOT NULL,
        body text NOT NULL,
        status text NOT NULL,
        priority text NOT NULL,
        assignee_id uuid,
        run_id uuid REFERENCES runs ON DELETE SET NULL,
        author_id uuid NOT NULL REFERENCES users,
        agent_id uuid,
        revision integer NOT NULL DEFAULT 0,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        updated_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        UNIQUE (workspace_id, number)
      );
      CREATE INDEX issues_of_workspace ON issues (workspace_id, created_at DESC, id DESC);
      CREATE INDEX issues_of_assignee ON issues (assignee_id, created_at DESC, id DESC);
      CREATE INDEX issues_of_run ON issues (run_id);

      CREATE TABLE issue_entries (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        issue_id uuid NOT NULL REFERENCES issues ON DELETE CASCADE,
        kind text NOT NULL,
        author_id uuid REFERENCES users,
        agent_id uuid,
        text json,
        value text,
        assignee_id uuid,
        run_id uuid,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp()
      );
      CREATE INDEX issue_entries_in_order ON issue_entries (issue_id, created_at DESC, id DESC);
      CREATE UNIQUE INDEX issue_entries_one_summary ON issue_entries (run_id) WHERE kind = 'summary';

      CREATE TABLE handoffs (
        run_id uuid PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
        user_id uuid NOT NULL REFERENCES users,
        api_key_id uuid,
        progress json,
        heard_at timestamptz NOT NULL
      );

      ALTER TABLE runs ADD issue_id uuid, ADD dispatch_path text, ADD via_agent_id uuid, ADD context json;
      CREATE INDEX runs_of_issue ON runs (issue_id, created_at DESC, id DESC) WHERE issue_id IS NOT NULL;
      CREATE INDEX runs_live ON runs (workspace_id, created_at DESC, id DESC) WHERE ended_at IS NULL;
      CREATE INDEX runs_unsuccessful ON runs (workspace_id, status, created_at DESC, id DESC)
        WHERE status IN ('failed', 'rejected', 'cancelled');

      ALTER TABLE api_keys ADD agent_id uuid REFERENCES definitions ON DELETE CASCADE;
      ALTER TABLE workers ADD alive_since timestamptz NOT NULL DEFAULT now();
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE workers DROP alive_since;
      ALTER TABLE api_keys DROP agent_id;
      DROP INDEX runs_live, runs_unsuccessful;
      ALTER TABLE runs DROP issue_id, DROP dispatch_path, DROP via_agent_id, DROP context;
      DROP TABLE handoffs, issue_entries, issues;
    `);
  }
}
