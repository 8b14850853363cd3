import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Providers1798200000013 implements MigrationInterface {
  readonly name = 'Providers1798200000013';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE workspaces ADD default_model text, ADD default_embedding_model text;
      ALTER TABLE definition_versions ADD by_operator boolean NOT NULL DEFAULT false;
      ALTER TABLE connection_checks ADD models json, ADD abilities json;

      CREATE TABLE model_permits (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        model text NOT NULL,
        holder text NOT NULL,
        run_id uuid,
        state text NOT NULL CHECK (state IN ('waiting', 'granted', 'used')),
        used_at timestamptz,
        expires_at timestamptz NOT NULL
      );
      CREATE UNIQUE INDEX model_permits_of_holder ON model_permits (holder, workspace_id, model) WHERE state <> 'used';
      CREATE INDEX model_permits_in_line ON model_permits (workspace_id, model, state, id);
      CREATE INDEX model_permits_by_expiry ON model_permits (workspace_id, model, expires_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE model_permits;
      ALTER TABLE connection_checks DROP models, DROP abilities;
      ALTER TABLE definition_versions DROP by_operator;
      ALTER TABLE workspaces DROP default_model, DROP default_embedding_model;
    `);
  }
}
