import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Access1798200000001 implements MigrationInterface {
  readonly name = 'Access1798200000001';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE DOMAIN member_role AS text CHECK (VALUE IN ('viewer', 'member', 'builder', 'admin', 'owner'));

      CREATE TABLE users (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        name text NOT NULL,
        email text UNIQUE,
        password_hash text,
        is_operator boolean NOT NULL DEFAULT false,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE UNIQUE INDEX users_one_operator ON users (is_operator) WHERE is_operator;

      CREATE TABLE workspaces (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        name text NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now()
      );

      CREATE TABLE memberships (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        user_id uuid NOT NULL REFERENCES users,
        role member_role NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (workspace_id, user_id)
      );
      CREATE INDEX ON memberships (user_id);

      CREATE TABLE sessions (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        user_id uuid NOT NULL REFERENCES users,
        token_hash text NOT NULL UNIQUE,
        expires_at timestamptz NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX ON sessions (user_id);

      CREATE TABLE setup_links (token_hash text PRIMARY KEY);

      CREATE TABLE invitations (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        email text NOT NULL,
        role member_role NOT NULL,
        token_hash text NOT NULL UNIQUE,
        invited_by_id uuid NOT NULL REFERENCES users,
        expires_at timestamptz NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (workspace_id, email)
      );

      CREATE TABLE api_keys (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        user_id uuid NOT NULL REFERENCES users,
        label text NOT NULL,
        role member_role NOT NULL,
        prefix text NOT NULL,
        token_hash text NOT NULL UNIQUE,
        last_used_at timestamptz,
        revoked_at timestamptz,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX ON api_keys (workspace_id, created_at, id);

      CREATE TABLE secrets (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        name text NOT NULL,
        sealed bytea NOT NULL,
        hosts text[] NOT NULL,
        allow_untrusted boolean NOT NULL,
        updated_by_id uuid NOT NULL REFERENCES users,
        created_at timestamptz NOT NULL DEFAULT now(),
        updated_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (workspace_id, name)
      );

      -- Unlogged, so that requests which share a counter do not queue for the disk. A crash resets the counts.
      CREATE UNLOGGED TABLE rate_counters (
        key text PRIMARY KEY,
        uses integer NOT NULL,
        resets_at timestamptz NOT NULL
      );
      CREATE INDEX ON rate_counters (resets_at);

      -- No foreign keys: the record outlives the workspace and the people in it.
      CREATE TABLE audit_entries (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        workspace_id uuid NOT NULL,
        actor_id uuid,
        actor_name text NOT NULL,
        api_key_id uuid,
        action text NOT NULL,
        subject_type text NOT NULL,
        subject_id text NOT NULL,
        subject_name text NOT NULL,
        details json,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp()
      );
      CREATE INDEX ON audit_entries (workspace_id, created_at, id);
      CREATE INDEX ON audit_entries (workspace_id, subject_id);

      CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN RAISE EXCEPTION '% is append-only', TG_TABLE_NAME; END
      $$;
      CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_entries
        FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE audit_entries, rate_counters, secrets, api_keys, invitations, setup_links, sessions,
        memberships, workspaces, users;
      DROP FUNCTION refuse_change;
      DROP DOMAIN member_role;
    `);
  }
}
