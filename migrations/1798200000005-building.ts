import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Building1798200000005 implements MigrationInterface {
  readonly name = 'Building1798200000005';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE users ADD preferences json NOT NULL DEFAULT '{}';

      CREATE TABLE built_in_tools (
        name text PRIMARY KEY,
        tool json NOT NULL
      );

      CREATE TABLE connection_checks (
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        subject text NOT NULL,
        version_id uuid,
        error json,
        tools json,
        duration_ms integer NOT NULL,
        checked_at timestamptz NOT NULL,
        PRIMARY KEY (workspace_id, subject)
      );

      CREATE TABLE generations (
        id uuid PRIMARY KEY,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        user_id uuid NOT NULL REFERENCES users,
        role text NOT NULL,
        description json NOT NULL,
        conversation_id uuid REFERENCES conversations ON DELETE CASCADE,
        model json NOT NULL,
        stage text NOT NULL,
        brief json,
        rounds json NOT NULL DEFAULT '[]',
        partial json,
        draft json,
        error json,
        created_at timestamptz NOT NULL DEFAULT now(),
        ended_at timestamptz
      );
      CREATE INDEX generations_open ON generations (created_at) WHERE ended_at IS NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE generations, connection_checks, built_in_tools;
      ALTER TABLE users DROP preferences;
    `);
  }
}
