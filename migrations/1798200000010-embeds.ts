import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Embeds1798200000010 implements MigrationInterface {
  readonly name = 'Embeds1798200000010';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE embeds (
        id uuid PRIMARY KEY REFERENCES definitions ON DELETE CASCADE,
        key text NOT NULL UNIQUE,
        owner_id uuid NOT NULL REFERENCES users,
        owner_role text NOT NULL,
        revoked_at timestamptz
      );

      CREATE TABLE embed_days (
        embed_id uuid NOT NULL REFERENCES embeds ON DELETE CASCADE,
        day date NOT NULL,
        budget_id uuid NOT NULL REFERENCES budgets ON DELETE CASCADE,
        messages integer NOT NULL DEFAULT 0,
        PRIMARY KEY (embed_id, day)
      );

      ALTER TABLE conversations ADD embed_id uuid REFERENCES embeds ON DELETE CASCADE, ADD visitor text;
      CREATE INDEX conversations_of_embed ON conversations (embed_id, created_at DESC, id DESC) WHERE embed_id IS NOT NULL;
      CREATE INDEX conversations_of_visitor ON conversations (visitor, created_at DESC) WHERE visitor IS NOT NULL;

      ALTER TABLE runs ADD embed_id uuid, ADD prelude json;
      ALTER TABLE approvals ADD for_visitor boolean NOT NULL DEFAULT false;
      ALTER TABLE budgets ADD least_call_usd numeric(22, 10);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE budgets DROP least_call_usd;
      ALTER TABLE approvals DROP for_visitor;
      ALTER TABLE runs DROP embed_id, DROP prelude;
      ALTER TABLE conversations DROP embed_id, DROP visitor;
      DROP TABLE embed_days, embeds;
    `);
  }
}
