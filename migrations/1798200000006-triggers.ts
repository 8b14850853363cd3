import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Triggers1798200000006 implements MigrationInterface {
  readonly name = 'Triggers1798200000006';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE runs ADD trigger_id uuid, ADD scheduled_at timestamptz, ADD notify json;
      CREATE INDEX runs_of_trigger ON runs (trigger_id, ended_at) WHERE trigger_id IS NOT NULL;

      CREATE TABLE triggers (
        id uuid PRIMARY KEY REFERENCES definitions ON DELETE CASCADE,
        target_id uuid NOT NULL REFERENCES definitions ON DELETE CASCADE,
        owner_id uuid NOT NULL REFERENCES users,
        owner_role text NOT NULL,
        paused_at timestamptz,
        pause_reason text,
        anchor_at timestamptz NOT NULL,
        due_at timestamptz,
        token_hash text UNIQUE,
        signing_scheme text,
        signing_secret bytea,
        checked_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX triggers_of_target ON triggers (target_id);

      CREATE TABLE schedule_firings (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        trigger_id uuid NOT NULL REFERENCES triggers ON DELETE CASCADE,
        due_at timestamptz NOT NULL,
        manual boolean NOT NULL DEFAULT false,
        status text NOT NULL,
        reason json,
        run_id uuid,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp()
      );
      CREATE UNIQUE INDEX schedule_firings_once ON schedule_firings (trigger_id, due_at) WHERE NOT manual;
      CREATE INDEX schedule_firings_in_order ON schedule_firings (trigger_id, due_at DESC, id DESC);
      CREATE INDEX schedule_firings_queued ON schedule_firings (trigger_id, due_at) WHERE status = 'queued';

      CREATE TABLE webhook_deliveries (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        trigger_id uuid NOT NULL REFERENCES triggers ON DELETE CASCADE,
        outcome text NOT NULL,
        code text,
        reason json,
        run_id uuid,
        bytes integer,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp()
      );
      CREATE INDEX webhook_deliveries_in_order ON webhook_deliveries (trigger_id, created_at DESC, id DESC);

      CREATE TABLE webhook_keys (
        trigger_id uuid NOT NULL REFERENCES triggers ON DELETE CASCADE,
        key text NOT NULL,
        run_id uuid NOT NULL,
        expires_at timestamptz,
        PRIMARY KEY (trigger_id, key)
      );
      CREATE INDEX webhook_keys_expiring ON webhook_keys (expires_at) WHERE expires_at IS NOT NULL;

      CREATE TABLE notices (
        id uuid PRIMARY KEY,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        event text NOT NULL,
        run_id uuid,
        approval_id uuid,
        trigger_id uuid,
        detail json,
        message json,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp()
      );

      CREATE TABLE notifications (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        notice_id uuid NOT NULL REFERENCES notices ON DELETE CASCADE,
        workspace_id uuid NOT NULL,
        user_id uuid NOT NULL REFERENCES users,
        read_at timestamptz,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp()
      );
      CREATE INDEX notifications_of_notice ON notifications (notice_id);
      CREATE INDEX notifications_of_user ON notifications (user_id, workspace_id, created_at DESC, id DESC);
      CREATE INDEX notifications_unread ON notifications (user_id, workspace_id) WHERE read_at IS NULL;

      CREATE TABLE notice_sends (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        notice_id uuid NOT NULL REFERENCES notices ON DELETE CASCADE,
        user_id uuid REFERENCES users,
        channel_id uuid REFERENCES definitions ON DELETE CASCADE,
        channel_version_id uuid,
        status text NOT NULL DEFAULT 'pending',
        attempts integer NOT NULL DEFAULT 0,
        deferred text[],
        error json,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        updated_at timestamptz NOT NULL DEFAULT clock_timestamp()
      );
      CREATE INDEX notice_sends_of_notice ON notice_sends (notice_id);
      CREATE INDEX notice_sends_of_channel ON notice_sends (channel_id, created_at DESC, id DESC);
      CREATE INDEX notice_sends_open ON notice_sends (updated_at) WHERE status IN ('pending', 'sending');
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE notice_sends, notifications, notices, webhook_keys, webhook_deliveries, schedule_firings, triggers;
      ALTER TABLE runs DROP trigger_id, DROP scheduled_at, DROP notify;
    `);
  }
}
