import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Definitions1798200000002 implements MigrationInterface {
  readonly name = 'Definitions1798200000002';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE definitions (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        kind text NOT NULL,
        namespace text NOT NULL,
        name text NOT NULL,
        title text,
        description text,
        author_id uuid NOT NULL REFERENCES users,
        latest_version integer NOT NULL,
        trusted_version integer,
        visibility text NOT NULL DEFAULT 'workspace' CHECK (visibility IN ('workspace', 'private')),
        shared_with uuid[] NOT NULL DEFAULT '{}',
        created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        updated_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        deleted_at timestamptz
      );
      CREATE UNIQUE INDEX definitions_name ON definitions (workspace_id, namespace, name) WHERE deleted_at IS NULL;
      CREATE INDEX ON definitions (workspace_id, created_at, id);

      CREATE TABLE definition_versions (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        definition_id uuid NOT NULL REFERENCES definitions ON DELETE CASCADE,
        version integer NOT NULL,
        document json NOT NULL,
        trusted boolean NOT NULL,
        author_id uuid NOT NULL REFERENCES users,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        UNIQUE (definition_id, version)
      );
      CREATE TRIGGER immutable BEFORE UPDATE OF definition_id, version, document, author_id, created_at
        ON definition_versions FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE definition_versions, definitions');
  }
}
